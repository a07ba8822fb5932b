#include "code/elf/loaded_image.h"

#include <gelf.h>

#include <algorithm>

namespace perfpipe::elf {
namespace {

bool is_pie(const File& file) {
  const Section* section = file.section(".dynamic");
  if (section == nullptr) return false;
  Elf_Data* entries = elf_getdata(elf_getscn(file.handle(), section->index), nullptr);
  GElf_Dyn entry;
  for (int index = 0; gelf_getdyn(entries, index, &entry) != nullptr; ++index) {
    if (entry.d_tag == DT_FLAGS_1) return (entry.d_un.d_val & DF_1_PIE) != 0;
  }
  return false;
}

}  // namespace

LoadedImage::LoadedImage(const File& file) : file_(file) {
  GElf_Ehdr header;
  is_fixed_ = gelf_getehdr(file.handle(), &header) != nullptr && header.e_type == ET_EXEC;
  read_segments();
  read_relocations();
}

void LoadedImage::read_segments() {
  GElf_Phdr segment;
  for (int index = 0; gelf_getphdr(file_.handle(), index, &segment) != nullptr; ++index) {
    if (segment.p_type == PT_LOAD) {
      lowest_ = std::min(lowest_, ElfAddress{segment.p_vaddr});
      end_ = std::max(end_, ElfAddress{segment.p_vaddr + segment.p_memsz});
    }
    if (segment.p_type == PT_TLS && (is_fixed_ || is_pie(file_))) {
      const u64 alignment = std::max<u64>(segment.p_align, 1);
      thread_block_ = segment.p_memsz + (-(segment.p_vaddr + segment.p_memsz) & (alignment - 1));
    }
  }
}

void LoadedImage::read_relocations() {
  Elf* elf = file_.handle();
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr || header.sh_type != SHT_RELA ||
        (header.sh_flags & SHF_ALLOC) == 0) {
      continue;
    }
    Elf_Scn* symbol_section = elf_getscn(elf, header.sh_link);
    GElf_Shdr symbol_header{};
    gelf_getshdr(symbol_section, &symbol_header);
    Elf_Data* symbols = elf_getdata(symbol_section, nullptr);
    Elf_Data* entries = elf_getdata(section, nullptr);

    GElf_Rela entry;
    for (int index = 0; gelf_getrela(entries, index, &entry) != nullptr; ++index) {
      const ElfAddress slot{entry.r_offset};
      const u64 kind = GELF_R_TYPE(entry.r_info);
      if (kind == R_X86_64_RELATIVE) {
        relative_.emplace_back(slot, ElfAddress{static_cast<u64>(entry.r_addend)});
        continue;
      }
      GElf_Sym symbol;
      if (gelf_getsym(symbols, GELF_R_SYM(entry.r_info), &symbol) == nullptr) continue;
      const char* name = elf_strptr(elf, symbol_header.sh_link, symbol.st_name);
      if (name == nullptr) continue;
      if (kind == R_X86_64_GLOB_DAT || kind == R_X86_64_JUMP_SLOT) symbols_.emplace(slot, name);
      if (kind == R_X86_64_COPY) copies_.push_back({slot, symbol.st_size, name});
    }
  }
  std::sort(relative_.begin(), relative_.end());
}

std::string_view LoadedImage::symbol_in(ElfAddress slot) const {
  const auto found = symbols_.find(slot);
  return found == symbols_.end() ? "" : found->second;
}

std::optional<ElfAddress> LoadedImage::initial_pointer(ElfAddress slot) const {
  const auto found =
      std::lower_bound(relative_.begin(), relative_.end(), std::pair(slot, ElfAddress{}));
  if (found != relative_.end() && found->first == slot) return found->second;
  const Bytes bytes = file_.bytes_at(slot);
  if (bytes.size() < sizeof(u64)) return std::nullopt;
  return ElfAddress{load<u64>(bytes.data())};
}

const LoadedImage::Copy* LoadedImage::copy_at(ElfAddress address) const {
  for (const Copy& copy : copies_) {
    if (static_cast<u64>(address) - static_cast<u64>(copy.address) < copy.size) return &copy;
  }
  return nullptr;
}

}  // namespace perfpipe::elf
