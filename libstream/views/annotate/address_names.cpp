#include "views/annotate/address_names.h"

#include <elf.h>
#include <fmt/core.h>

#include "code/elf/demangle.h"
#include "code/elf/symbols.h"

namespace perfpipe::annotate {
namespace {

std::string with_offset(std::string_view name, u64 offset) {
  return offset == 0 || name.empty() ? std::string(name) : fmt::format("{}+{:#x}", name, offset);
}

std::string readable(std::string_view symbol) {
  return elf::is_mangled(symbol) ? elf::demangle(symbol, false) : std::string(symbol);
}

}  // namespace

AddressNames::AddressNames(objects::Binary& binary) : binary_(binary), image_(binary.file()) {
  std::vector<RangeIndex<const char*>::Range> ranges;
  for (const elf::File* file : {binary.separate_file(), &binary.file()}) {
    if (file == nullptr) continue;
    for (const elf::Section& section : file->sections()) {
      const elf::SymbolSection symbols(*file, section);
      for (size_t index = 0; index < symbols.size(); ++index) {
        const auto symbol = symbols.at(index);
        if (!symbol || symbol->type != STT_OBJECT || symbol->section == nullptr) continue;
        ranges.push_back({symbol->address, symbol->address + symbol->size, symbol->name});
      }
    }
  }
  variables_ = RangeIndex<const char*>(std::move(ranges));
}

std::string AddressNames::of_code(ElfAddress address) const {
  const objects::Description code = binary_.describe(address, {.inlines = false});
  return with_offset(code.physical.name, static_cast<u64>(address) - static_cast<u64>(code.start));
}

std::string AddressNames::of_data(ElfAddress address) const {
  if (const std::string_view symbol = image_.symbol_in(address); !symbol.empty()) {
    return readable(symbol) + "@got";
  }
  const auto* variable = variables_.find(static_cast<u64>(address));
  if (variable == nullptr) return of_code(address);
  return with_offset(readable(variable->value), static_cast<u64>(address) - variable->start);
}

}  // namespace perfpipe::annotate
