#include "code/dwarf/cfi.h"

#include <gelf.h>

#include <utility>

#include "code/dwarf/frame_program.h"
#include "code/elf/debug_sections.h"

namespace perfpipe::dwarf {
namespace {

elf::FrameSection debug_frame_of(const elf::File* file, std::string& buffer) {
  if (file == nullptr) return {};
  const elf::Section* section = file->section(".debug_frame");
  if (section == nullptr) section = file->section(".zdebug_frame");
  if (section == nullptr) return {};
  return {elf::FrameSection::Kind::kDebugFrame, elf::plain_contents(*file, *section, buffer), 0,
          file->byte_order(), static_cast<u8>(file->word_size())};
}

}  // namespace

Cfi::Cfi(elf::File& file, std::function<elf::File*()> debug_file)
    : file_(file),
      debug_file_(std::move(debug_file)),
      eh_frame_(elf::FrameTable::of_eh_frame(file)) {}

std::optional<CfiRow> Cfi::row_at(ElfAddress address) {
  auto row = eh_frame_row_at(address);
  return row ? row : debug_frame_row_at(address);
}

std::optional<CfiRow> Cfi::eh_frame_row_at(ElfAddress address) {
  return row_in(eh_frame_, address);
}

std::optional<CfiRow> Cfi::debug_frame_row_at(ElfAddress address) {
  if (!debug_frame_) {
    elf::FrameSection section = debug_frame_of(&file_, inflated_);
    if (section.bytes.empty()) section = debug_frame_of(debug_file_(), inflated_);
    debug_frame_.emplace(section);
  }
  return row_in(*debug_frame_, address);
}

bool Cfi::is_near_entry_point(ElfAddress address) const {
  constexpr u64 kEntryCodeSize = 64;  // of the dynamic loader's, the longest
  GElf_Ehdr header;
  return gelf_getehdr(file_.handle(), &header) != nullptr && header.e_entry != 0 &&
         static_cast<u64>(address) - header.e_entry < kEntryCodeSize;
}

}  // namespace perfpipe::dwarf
