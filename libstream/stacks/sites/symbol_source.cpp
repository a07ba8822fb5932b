#include "stacks/sites/symbol_source.h"

#include "stacks/sites/why.h"
#include "stacks/unwind/unwinder.h"

namespace perfpipe::sites {

Naming Naming::of_symbol(std::string_view name, u64 off, bool verified) {
  Naming naming{{}, off, {}, verified};
  naming.description.physical.name = name;
  return naming;
}

Naming BinarySymbols::name(const Frame& frame) {
  if (found_.refusal != objects::Refusal::kNone) return Naming::failed(name_of(found_.refusal));
  const auto name_it = [&](objects::Binary& binary) {
    const auto address = binary.file().address_of(FileOffset{lookup_offset(frame)});
    if (!address) return Naming::failed(why::kBetweenSymbols);
    return name_in(binary, *address, frame.interrupted, style_, found_.verified);
  };
  objects::Binary* binary = found_.binary;
  return finder_.ask_unchanged(binary, name_it).value_or(Naming::of_changed_file());
}

Naming OneSymbol::name(const Frame& frame) {
  return Naming::of_symbol(name_, static_cast<u64>(*frame.dso_off) - start_, verified_);
}

Naming name_in(objects::Binary& binary, ElfAddress address, bool interrupted,
               const objects::NameStyle& style, bool verified) {
  objects::Description description = binary.describe(address, style);
  if (description.physical.name.empty()) {
    Naming naming =
        Naming::failed(binary.has_local_symbols() ? why::kBetweenSymbols : why::kNoSymbols);
    if (description.size != 0) naming.fn_off = binary.file().offset_of(description.start);
    return naming;
  }
  const u64 ip = static_cast<u64>(address) + (interrupted ? 0 : 1);
  const u64 off = ip - static_cast<u64>(description.start);
  return {std::move(description), off, {}, verified};
}

u64 lookup_offset(const Frame& frame) {
  const auto offset = static_cast<u64>(frame.dso_off.value_or(FileOffset{}));
  return unwind::CodeAddress{offset, frame.interrupted}.lookup_address();
}

}  // namespace perfpipe::sites
