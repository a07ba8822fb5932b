#include "stacks/sites/binary_code.h"

#include <algorithm>

#include "stacks/sites/symbol_source.h"

namespace perfpipe::sites {

std::optional<unwind::CodeAddress> BinaryCode::address_of(const Frame& frame) const {
  const auto address = file().address_of(FileOffset{lookup_offset(frame)});
  if (!address) return std::nullopt;
  return unwind::CodeAddress{static_cast<u64>(*address) + (frame.interrupted ? 0 : 1),
                             frame.interrupted};
}

BinaryCode::Function BinaryCode::function_at(u64 address) {
  const objects::Description found =
      binary_.describe(ElfAddress{address}, {.demangle = false, .inlines = false});
  const std::string_view name = found.physical.name;
  Function function{name.substr(0, std::min(name.find('@'), name.find(".abi"))), {}};
  const auto start = static_cast<u64>(found.start);
  if (found.size > 0) function.extent = {start, start + found.size};
  return function;
}

Bytes BinaryCode::before(u64 address, size_t most) const {
  const Bytes last = from(address - 1);
  if (last.empty()) return {};
  const Bytes all = file().image().substr(0, last.data() + 1 - file().image().data());
  return all.substr(all.size() - std::min(most, all.size()));
}

unwind::CodeReader* BinaryCode::reader_at(u64 address) {
  const Bytes code = from(address);
  if (code.empty() || architecture_.read_code == nullptr) return nullptr;
  const size_t offset = code.data() - file().image().data();
  std::unique_ptr<unwind::CodeReader>& reader = readers_[address + code.size()];
  if (!reader) {
    reader =
        architecture_.read_code(file().image().substr(0, offset + code.size()), address - offset);
  }
  return reader.get();
}

}  // namespace perfpipe::sites
