#include "code/elf/plt.h"

#include <gelf.h>

#include <bit>

#include "base/hash.h"
#include "base/text.h"

namespace perfpipe::elf {
namespace {

struct Stub {
  u64 size;
  std::optional<u64> slot;
  std::optional<u64> lazy_index;  // in .rela.plt, for a stub that only calls the dynamic linker
};

// `got` is where i386 code that is position-independent keeps %ebx pointing.
std::optional<Stub> decode_x86(const Bytes entry, u64 address, bool is_i386, u64 got) {
  Bytes code = entry;
  const bool has_endbr =
      take_prefix(code, "\xf3\x0f\x1e\xfa") || take_prefix(code, "\xf3\x0f\x1e\xfb");
  // mold begins with a move of the relocation's number to %r11d or %ecx.
  if (code.size() > 6 && take_prefix(code, is_i386 ? "\xb9" : "\x41\xbb")) code.remove_prefix(4);
  take_prefix(code, "\xf2");  // bnd
  if (code.size() < 6) return std::nullopt;
  const auto relative = [&] { return address + (code.data() + 4 - entry.data()); };
  const auto operand = [&code] { return i64{load<i32>(code.data())}; };
  if (take_prefix(code, "\xff\x25")) {  // jmp *slot
    return Stub{16, is_i386 ? static_cast<u32>(operand()) : relative() + operand(), {}};
  }
  if (take_prefix(code, "\xff\xa3")) return Stub{16, got + operand(), {}};  // jmp *slot(%ebx)
  if (code.size() > 6 && take_prefix(code, "\x4c\x8b\x1d")) {  // retpoline: mov slot,%r11
    return Stub{32, relative() + operand(), {}};
  }
  if (has_endbr && take_prefix(code, "h")) {  // push, of a byte offset on i386
    return Stub{16, {}, operand() / (is_i386 ? sizeof(Elf32_Rel) : 1)};
  }
  return std::nullopt;
}

std::optional<Stub> decode_aarch64(Bytes code, u64 address) {
  if (take_prefix(code, "\x5f\x24\x03\xd5")) address += 4;  // bti c
  if (code.size() < 8) return std::nullopt;
  const u32 adrp = load<u32>(code.data());
  const u32 ldr = load<u32>(code.data() + 4);
  // The stub is: adrp x16, page; ldr x17, [x16, offset]
  if ((adrp & 0x9f00001f) != 0x90000010 || (ldr & 0xffc003ff) != 0xf9400211) return std::nullopt;
  const u32 pages = (adrp >> 3 & 0x1ffffc) | (adrp >> 29 & 3);
  const i64 distance = i64{static_cast<i32>(pages << 11)} * 2;
  return Stub{24, (address & ~u64{0xfff}) + distance + (ldr >> 10 & 0xfff) * 8, {}};
}

// The stub is: add ip, pc, #a; add ip, ip, #b (perhaps twice); ldr pc, [ip, #c]!
std::optional<Stub> decode_arm(Bytes code, u64 address) {
  u32 slot = static_cast<u32>(address) + 8;
  for (size_t at = 0; at + 4 <= std::min<size_t>(code.size(), 16); at += 4) {
    const u32 word = load<u32>(code.data() + at);
    if (at != 0 && word >> 12 == 0xe5bcf) return Stub{16, slot + (word & 0xfff), {}};
    if (word >> 12 != (at == 0 ? 0xe28fc : 0xe28cc)) break;
    slot += std::rotr(word & 0xff, static_cast<int>(word >> 8 & 0xf) * 2);
  }
  return std::nullopt;
}

std::optional<Stub> decode(const File& file, Bytes code, u64 address, u64 got) {
  switch (file.machine()) {
    case EM_X86_64:
    case EM_386:
      if (address % 8 != 0) return std::nullopt;
      return decode_x86(code, address, file.machine() == EM_386, got);
    case EM_AARCH64: return decode_aarch64(code, address);
    case EM_ARM: return decode_arm(code, address);
    default: return std::nullopt;
  }
}

bool is_indirect_function(u16 machine, u32 type) {
  return (machine == EM_X86_64 && type == R_X86_64_IRELATIVE) ||
         (machine == EM_386 && type == R_386_IRELATIVE) ||
         (machine == EM_AARCH64 && type == R_AARCH64_IRELATIVE) ||
         (machine == EM_ARM && type == R_ARM_IRELATIVE);
}

std::optional<GElf_Rela> relocation_at(const File& file, Elf_Data* data, int index) {
  GElf_Rela relocation;
  if (gelf_getrela(data, index, &relocation) != nullptr) return relocation;
  GElf_Rel bare;
  if (gelf_getrel(data, index, &bare) == nullptr) return std::nullopt;
  const Bytes slot = file.bytes_at(ElfAddress{bare.r_offset});
  return GElf_Rela{bare.r_offset, bare.r_info, slot.size() < 4 ? 0 : load<u32>(slot.data())};
}

struct Targets {
  HashMap<u64, std::string_view> by_slot;
  std::vector<u64> lazy_slots;

  Targets(const File& file, const SymbolTable& symbols) {
    for (const Section& section : file.sections()) {
      const bool is_relocations = section.type == SHT_RELA || section.type == SHT_REL;
      if (is_relocations && (section.flags & SHF_ALLOC) != 0 &&
          section.link < file.sections().size()) {
        read(file, section, symbols);
      }
    }
  }

  void read(const File& file, const Section& section, const SymbolTable& symbols) {
    const SymbolSection imports(file, file.sections()[section.link]);
    const bool is_lazy = section.name.ends_with(".plt");
    Elf_Data* data = elf_getdata(elf_getscn(file.handle(), section.index), nullptr);
    for (int i = 0; const auto relocation = relocation_at(file, data, i); ++i) {
      if (is_lazy) lazy_slots.push_back(relocation->r_offset);
      if (is_indirect_function(file.machine(), GELF_R_TYPE(relocation->r_info))) {
        const auto resolver = static_cast<ElfAddress>(relocation->r_addend);
        const auto symbol = symbols.find(resolver);
        if (symbol && symbol->start == resolver) by_slot[relocation->r_offset] = symbol->name;
      } else if (const auto import = imports.at(GELF_R_SYM(relocation->r_info))) {
        by_slot[relocation->r_offset] = import->name;
      }
    }
  }

  std::string_view name_of(const Stub& stub) const {
    const bool is_lazy = stub.lazy_index && *stub.lazy_index < lazy_slots.size();
    const auto found = by_slot.find(is_lazy ? lazy_slots[*stub.lazy_index] : stub.slot.value_or(0));
    return found == by_slot.end() ? "" : found->second;
  }
};

u64 got_address(const File& file) {
  const Section* got = file.section(".got.plt");
  if (got == nullptr) got = file.section(".got");
  return got != nullptr ? got->address : 0;
}

}  // namespace

PltTable::PltTable(const File& file, const SymbolTable& symbols) {
  const Targets targets(file, symbols.indirect_functions());
  const u64 got = got_address(file);
  std::vector<RangeIndex<std::string_view>::Range> stubs;
  for (const Section& section : file.sections()) {
    if (!is_plt(section)) continue;
    for (size_t at = 0; at < section.bytes.size(); at += 4) {
      const u64 start = section.address + at;
      const auto stub = decode(file, section.bytes.substr(at), start, got);
      if (!stub) continue;
      // A stub's size is only the most that its kind takes.
      if (!stubs.empty() && stubs.back().start < start) {
        stubs.back().end = std::min(stubs.back().end, start);
      }
      const u64 size = std::min<u64>(stub->size, section.bytes.size() - at);
      stubs.push_back({start, start + size, targets.name_of(*stub)});
      at += 4;  // past a landing pad, or the stub would be found twice
    }
  }
  stubs_ = RangeIndex<std::string_view>(std::move(stubs));
}

bool PltTable::is_plt(const Section& section) {
  return section.is_code() && (section.name.starts_with(".plt") || section.name == ".iplt");
}

std::optional<Symbol> PltTable::find(ElfAddress address) const {
  const auto* stub = stubs_.find(static_cast<u64>(address));
  if (stub == nullptr || stub->value.empty()) return std::nullopt;
  return Symbol{stub->value, ElfAddress{stub->start}, stub->end - stub->start};
}

}  // namespace perfpipe::elf
