#include "code/elf/vdso.h"

#include <link.h>
#include <sys/auxv.h>

#include <algorithm>

#include "base/text.h"

namespace perfpipe::elf {
namespace {

std::optional<u64> jump_target(const File& file, const Symbol& symbol) {
  if (file.machine() != EM_X86_64 && file.machine() != EM_386) return std::nullopt;
  const Bytes function = file.bytes_at(symbol.start).substr(0, symbol.size);
  Bytes code = function;
  // The jump may follow an endbr64, and a frame that is set up and dropped at once.
  take_prefix(code, "\xf3\x0f\x1e\xfa");
  take_prefix(code, "U\x48\x89\xe5]");
  const u64 address = static_cast<u64>(symbol.start) + function.size() - code.size();
  if (code.size() >= 5 && code[0] == '\xe9') return address + 5 + load<i32>(code.data() + 1);
  if (code.size() >= 2 && code[0] == '\xeb') return address + 2 + load<int8_t>(code.data() + 1);
  return std::nullopt;
}

}  // namespace

std::unique_ptr<File> own_vdso() {
  const auto* start = reinterpret_cast<const char*>(getauxval(AT_SYSINFO_EHDR));
  if (start == nullptr) return nullptr;
  const auto header = load<ElfW(Ehdr)>(start);
  const size_t size = header.e_shoff + size_t{header.e_shnum} * header.e_shentsize;
  return File::from_image(std::string(start, size), "[vdso]");
}

std::vector<Symbol> bodies_behind_jumps(const File& vdso, const SymbolTable& symbols) {
  const FrameTable& frames = symbols.frames();
  std::vector<Symbol> bodies;
  for (auto entry = symbols.next(ElfAddress{0}); entry; entry = symbols.next(entry->start)) {
    const std::optional<u64> start = jump_target(vdso, *entry);
    if (!start || symbols.find(ElfAddress{*start})) continue;
    const ElfAddress begin{*start};
    std::optional<ElfAddress> end;
    if (const auto fde = frames.find(begin); fde && fde->code.begin == begin) end = fde->code.end;
    if (const auto next = symbols.next(begin); next && !end) {
      end = std::min(next->start, frames.next_start(begin).value_or(next->start));
    }
    if (end) bodies.push_back({entry->name, begin, static_cast<u64>(*end) - *start});
  }
  // A body that several names lead to belongs to none of them.
  const std::vector<Symbol> all = bodies;
  std::erase_if(bodies, [&all](const Symbol& body) {
    return std::count_if(all.begin(), all.end(),
                         [&body](const Symbol& other) { return other.start == body.start; }) > 1;
  });
  return bodies;
}

}  // namespace perfpipe::elf
