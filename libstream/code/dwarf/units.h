#pragma once

#include <elfutils/libdw.h>

#include <optional>
#include <vector>

#include "base/range_index.h"
#include "code/elf/file.h"

namespace perfpipe::dwarf {

struct Unit {
  Dwarf_Die root;      // holds the functions: with split DWARF, it lies in the .dwo file
  Dwarf_Die skeleton;  // holds the line table: the same DIE, unless the DWARF is split
};

// A skeleton unit names its .dwo file by a path that may be relative to `build_folder`.
struct SplitFile {
  std::string_view path;
  std::string_view build_folder;
};

std::vector<SplitFile> split_files_of(elf::File& file);

// This index finds the compilation unit that covers an address, without reading into any other.
class UnitIndex {
 public:
  // `file` must outlive the index.
  explicit UnitIndex(elf::File& file);

  // If a .dwo file is missing, `root` is the skeleton.
  std::optional<Unit> find(ElfAddress address);

  // Neighbouring ranges are joined, and those of code that the linker discarded are left out.
  std::vector<std::pair<u64, u64>> ranges_of(Dwarf_Die die) const;

 private:
  using Index = RangeIndex<Dwarf_Off>;

  void read_aranges();
  void read_unlisted_units();
  void evict_pages_before(Dwarf_Off reached);

  elf::File& file_;
  Dwarf* dwarf_;
  // Linkers leave the DWARF of functions that they discard, with addresses at or near 0.
  u64 lowest_code_ = ~u64{0};
  Index listed_;                     // by .debug_aranges
  std::vector<Dwarf_Off> unlisted_;  // clang and Go write no aranges
  std::optional<Index> by_own_ranges_;
  Dwarf_Off evicted_at_ = 0;
};

}  // namespace perfpipe::dwarf
