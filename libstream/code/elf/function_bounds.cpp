#include "code/elf/function_bounds.h"

#include <dwarf.h>

#include <algorithm>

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
  if (!use_linkers_table()) list_fdes();
}

bool FunctionBounds::use_linkers_table() {
  const std::optional<ElfAddress> address = file_.eh_frame_header();
  Cursor cursor(address ? file_.bytes_at(*address) : Bytes(), file_.byte_order());
  if (cursor.remaining() < kHeaderSize ||
      cursor.take(sizeof kUsualHeader, "encodings") != bytes_of(&kUsualHeader)) {
    return false;
  }
  cursor.take(4, "eh_frame_ptr");
  const size_t count = cursor.read<u32>("fde_count");
  base_ = static_cast<u64>(*address);
  table_ = cursor.rest().substr(0, count * kEntrySize);
  return true;
}

void FunctionBounds::list_fdes() {
  const Section* frames = file_.section(".eh_frame");
  if (frames == nullptr || file_.is_relocatable()) return;
  Cursor cursor(frames->bytes, file_.byte_order());
  while (cursor.remaining() >= 8) {
    const u64 place = frames->address + cursor.offset();
    const u32 length = cursor.read<u32>("length");
    if (length < 4 || length > cursor.remaining()) break;
    const bool is_fde = load<u32>(cursor.take(length, "entry").data()) != 0;
    const std::optional<CodeRange> range = is_fde ? range_of_fde(place) : std::nullopt;
    // An FDE in an unusual encoding seems to describe something other than code.
    const auto holds_it = [&range](const Section& section) {
      return section.is_code() && section.holds(static_cast<u64>(range->begin)) &&
             section.holds(static_cast<u64>(range->end) - 1);
    };
    if (range && std::ranges::any_of(file_.sections(), holds_it)) {
      listed_.push_back({static_cast<u64>(range->begin), place});
    }
  }
  std::ranges::sort(listed_, {}, &Entry::start);
}

std::optional<CodeRange> FunctionBounds::range_of_fde(u64 fde) const {
  const u64 place = fde + 8;  // past the length and the CIE pointer
  Cursor cursor(file_.bytes_at(ElfAddress{place}), file_.byte_order());
  if (cursor.remaining() < 8) return std::nullopt;
  const u64 start = place + cursor.read<i32>("pc_begin");
  return CodeRange{ElfAddress{start}, ElfAddress{start + cursor.read<u32>("pc_range")}};
}

std::optional<u64> FunctionBounds::next_start(u64 address) const {
  const size_t index = count_up_to(address);
  return index == size() ? std::nullopt : std::optional(entry(index).start);
}

std::optional<CodeRange> FunctionBounds::around(u64 address) const {
  const size_t count = count_up_to(address);
  if (count == 0) return std::nullopt;
  const auto [start, fde] = entry(count - 1);
  const std::optional<CodeRange> range = range_of_fde(fde);
  // Finding the table's start in the FDE also shows that it has the usual encoding.
  const bool holds =
      range && range->begin == ElfAddress{start} && range->contains(ElfAddress{address});
  return holds ? range : std::nullopt;
}

size_t FunctionBounds::size() const { return listed_.size() + table_.size() / kEntrySize; }

FunctionBounds::Entry FunctionBounds::entry(size_t index) const {
  if (!listed_.empty()) return listed_[index];
  Cursor cursor(table_.substr(index * kEntrySize), file_.byte_order());
  const u64 start = base_ + cursor.read<i32>("initial location");
  return {start, base_ + cursor.read<i32>("FDE address")};
}

size_t FunctionBounds::count_up_to(u64 address) const {
  size_t low = 0;
  for (size_t high = size(); low < high;) {
    const size_t middle = low + (high - low) / 2;
    if (entry(middle).start <= address) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

}  // namespace perfpipe::elf
