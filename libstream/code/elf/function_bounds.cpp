#include "code/elf/function_bounds.h"

#include <dwarf.h>

#include "base/cursor.h"

namespace perfpipe::elf {
namespace {

constexpr size_t kHeaderSize = 12;
constexpr size_t kEntrySize = 8;
// Every linker writes this version and these encodings.
constexpr char kUsualHeader[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                 DW_EH_PE_datarel | DW_EH_PE_sdata4};

}  // namespace

FunctionBounds::FunctionBounds(const File& file) : file_(file) {
  const Section* header = file.section(".eh_frame_hdr");
  if (header == nullptr || header->bytes.size() < kHeaderSize) return;
  Cursor cursor(header->bytes, file.byte_order());
  if (cursor.take(sizeof kUsualHeader, "encodings") != bytes_of(&kUsualHeader)) return;
  cursor.take(4, "eh_frame_ptr");
  const size_t count = cursor.read<u32>("fde_count");
  base_ = header->address;
  table_ = cursor.rest().substr(0, count * kEntrySize);
}

std::optional<u64> FunctionBounds::next_start(u64 address) const {
  const size_t entry = count_up_to(address);
  if (entry == table_.size() / kEntrySize) return std::nullopt;
  return address_in(entry, 0);
}

std::optional<u64> FunctionBounds::end_of(u64 start) const {
  const size_t count = count_up_to(start);
  if (count == 0) return std::nullopt;
  const u64 place = address_in(count - 1, 1) + 8;  // past the FDE's length and its CIE pointer
  Cursor cursor(file_.bytes_at(ElfAddress{place}), file_.byte_order());
  // Finding the start here also shows that the FDE has the usual encoding.
  if (cursor.remaining() < 8 || place + cursor.read<i32>("pc_begin") != start) return std::nullopt;
  return start + cursor.read<u32>("pc_range");
}

size_t FunctionBounds::count_up_to(u64 address) const {
  size_t low = 0;
  for (size_t high = table_.size() / kEntrySize; low < high;) {
    const size_t middle = low + (high - low) / 2;
    if (address_in(middle, 0) <= address) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

u64 FunctionBounds::address_in(size_t entry, size_t column) const {
  Cursor cursor(table_.substr(entry * kEntrySize + column * 4), file_.byte_order());
  return base_ + cursor.read<i32>("table entry");
}

}  // namespace perfpipe::elf
