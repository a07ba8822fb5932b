#include "code/elf/frame_table.h"

#include <dwarf.h>

#include <algorithm>

#include "base/error.h"
#include "code/elf/leb128.h"

namespace perfpipe::elf {
namespace {

constexpr size_t kIndexHeaderSize = 12;
constexpr size_t kIndexEntrySize = 8;
// Every linker writes this version and these encodings.
constexpr char kUsualIndexHeader[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                      DW_EH_PE_datarel | DW_EH_PE_sdata4};
constexpr u8 kFormatBits = 0x0f;

u64 take_encoded_number(Cursor& cursor, u8 encoding, u8 word_size) {
  switch (encoding & kFormatBits) {
    case DW_EH_PE_absptr:
      return word_size == 4 ? cursor.read<u32>("pointer") : cursor.read<u64>("pointer");
    case DW_EH_PE_uleb128: return take_uleb(cursor);
    case DW_EH_PE_sleb128: return take_sleb(cursor);
    case DW_EH_PE_udata2: return cursor.read<u16>("pointer");
    case DW_EH_PE_sdata2: return cursor.read<std::int16_t>("pointer");
    case DW_EH_PE_udata4: return cursor.read<u32>("pointer");
    case DW_EH_PE_sdata4: return cursor.read<i32>("pointer");
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8: return cursor.read<u64>("pointer");
    default: throw Malformed(cursor.offset(), "unknown pointer encoding");
  }
}

// This is a CIE or an FDE, of which only the part that both kinds share has been read.
struct FrameEntry {
  std::optional<u64> cie_offset;  // none if it is a CIE itself
  Cursor body;
  u64 end_offset;
};

FrameEntry entry_at(const FrameSection& section, u64 offset) {
  Cursor cursor(section.bytes, section.order, section.address);
  cursor.take(offset, "earlier entries");
  u64 length = cursor.read<u32>("length");
  const bool is_wide = length == ~u32{0};
  if (is_wide) length = cursor.read<u64>("length");
  const u64 id_offset = cursor.offset() - section.address;
  FrameEntry entry{{}, cursor.split(length, "entry"), id_offset + length};
  if (length == 0) return entry;  // a terminator, or padding
  const u64 id = is_wide ? entry.body.read<u64>("CIE id") : entry.body.read<u32>("CIE id");
  if (section.kind == FrameSection::Kind::kEhFrame) {
    if (id != 0) entry.cie_offset = id_offset - id;
  } else if (id != (is_wide ? ~u64{0} : ~u32{0})) {
    entry.cie_offset = id;
  }
  return entry;
}

void read_augmentation(std::string_view letters, Cursor& cursor, Cie& cie) {
  cie.has_augmentation_data = letters.starts_with('z');
  Cursor data = cursor.split(cie.has_augmentation_data ? take_uleb(cursor) : 0, "augmentation");
  for (const char letter : letters) {
    switch (letter) {
      case 'R': cie.pointer_encoding = data.read<u8>("pointer encoding"); break;
      case 'L': data.take(1, "LSDA encoding"); break;
      case 'P': take_encoded_number(data, data.read<u8>("personality"), cie.word_size); break;
      case 'S': cie.is_signal_frame = true; break;
      case 'z':
      case 'B':         // aarch64: return addresses are signed with the B key.
      case 'G': break;  // aarch64: the frame has memory tags.
      default: throw Malformed(cursor.offset(), "unknown augmentation");
    }
  }
}

Cie cie_at(const FrameSection& section, u64 offset) {
  FrameEntry entry = entry_at(section, offset);
  Cursor& cursor = entry.body;
  const u8 version = cursor.read<u8>("version");
  if (entry.cie_offset || (version != 1 && version != 3 && version != 4)) {
    throw Malformed(cursor.offset(), "no CIE of a known version");
  }
  Cie cie{.word_size = section.word_size};
  const std::string_view letters = cursor.c_string("augmentation");
  if (version == 4) cursor.take(2, "sizes of addresses and segments");
  cie.code_alignment = take_uleb(cursor);
  cie.data_alignment = take_sleb(cursor);
  cie.return_column = version == 1 ? cursor.read<u8>("return column") : take_uleb(cursor);
  read_augmentation(letters, cursor, cie);
  cie.instructions = cursor;
  return cie;
}

std::optional<Fde> fde_at(const FrameSection& section, u64 offset) try {
  FrameEntry entry = entry_at(section, offset);
  if (!entry.cie_offset) return std::nullopt;
  Cursor& cursor = entry.body;
  const Cie cie = cie_at(section, *entry.cie_offset);
  const u64 start = cie.take_pointer(cursor);
  const u64 size = take_encoded_number(cursor, cie.pointer_encoding, cie.word_size);
  if (cie.has_augmentation_data) cursor.take(take_uleb(cursor), "augmentation");
  return Fde{{ElfAddress{start}, ElfAddress{start + size}}, cie, cursor};
} catch (const Malformed&) {
  return std::nullopt;
}

}  // namespace

u64 Cie::take_pointer(Cursor& cursor) const {
  const int base = pointer_encoding & ~kFormatBits;
  if (base != DW_EH_PE_absptr && base != DW_EH_PE_pcrel) {
    throw Malformed(cursor.offset(), "unknown base of a pointer");
  }
  const u64 origin = base == DW_EH_PE_pcrel ? cursor.offset() : 0;
  const u64 pointer = origin + take_encoded_number(cursor, pointer_encoding, word_size);
  return word_size == 4 ? static_cast<u32>(pointer) : pointer;
}

FrameTable::FrameTable(const FrameSection& section) : section_(section) {
  try {
    for (u64 offset = 0; offset < section.bytes.size();
         offset = entry_at(section, offset).end_offset) {
      const std::optional<Fde> fde = fde_at(section, offset);
      if (fde && fde->code.begin < fde->code.end) {
        listed_.push_back({static_cast<u64>(fde->code.begin), offset});
      }
    }
  } catch (const Malformed&) {
    // The entries before a corrupt length still serve.
  }
  std::ranges::stable_sort(listed_, {}, &Entry::start);
}

FrameTable FrameTable::of_eh_frame(const File& file) {
  FrameTable table;
  table.section_.order = file.byte_order();
  table.section_.word_size = file.word_size();
  const Section* section = file.section(".eh_frame");
  // A module's pointers are still to be relocated.
  if (table.use_linkers_index(file) || section == nullptr || file.is_relocatable()) return table;
  table.section_.bytes = section->bytes;
  table.section_.address = section->address;
  return FrameTable(table.section_);
}

bool FrameTable::use_linkers_index(const File& file) {
  const std::optional<ElfAddress> address = file.eh_frame_header();
  Cursor cursor(address ? file.bytes_at(*address) : Bytes(), file.byte_order());
  if (cursor.remaining() < kIndexHeaderSize ||
      cursor.take(sizeof kUsualIndexHeader, "encodings") != bytes_of(&kUsualIndexHeader)) {
    return false;
  }
  index_address_ = static_cast<u64>(*address);
  section_.address = index_address_ + sizeof kUsualIndexHeader + cursor.read<i32>("eh_frame_ptr");
  section_.bytes = file.bytes_at(ElfAddress{section_.address});
  const size_t count = cursor.read<u32>("fde_count");
  index_ = cursor.rest().substr(0, count * kIndexEntrySize);
  return true;
}

std::optional<Fde> FrameTable::find(ElfAddress address) const {
  // Empty functions have FDEs too, which share their start with the next function's.
  for (size_t count = count_up_to(address); count > 0; --count) {
    const std::optional<Fde> fde = fde_at(section_, entry(count - 1).offset);
    if (!fde || fde->code.begin != fde->code.end) {
      return fde && fde->code.contains(address) ? fde : std::nullopt;
    }
  }
  return std::nullopt;
}

std::optional<ElfAddress> FrameTable::next_start(ElfAddress address) const {
  const size_t index = count_up_to(address);
  return index == size() ? std::nullopt : std::optional(ElfAddress{entry(index).start});
}

size_t FrameTable::size() const { return listed_.size() + index_.size() / kIndexEntrySize; }

inline FrameTable::Entry FrameTable::entry(size_t index) const {
  if (!listed_.empty()) return listed_[index];
  Cursor cursor({&index_[index * kIndexEntrySize], kIndexEntrySize}, section_.order);
  const u64 start = index_address_ + cursor.read<i32>("initial location");
  return {start, index_address_ + cursor.read<i32>("FDE address") - section_.address};
}

size_t FrameTable::count_up_to(ElfAddress address) const {
  size_t low = 0;
  for (size_t high = size(); low < high;) {
    const size_t middle = low + (high - low) / 2;
    if (ElfAddress{entry(middle).start} <= address) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

}  // namespace perfpipe::elf
