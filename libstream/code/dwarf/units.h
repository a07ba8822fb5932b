#pragma once

#include <elfutils/libdw.h>

#include <deque>
#include <optional>
#include <vector>

#include "base/range_index.h"
#include "code/dwarf/package.h"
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
  u64 unit_id = 0;

  // libdw looks beside `holder`, which is the file that names it, and then where it was built.
  std::vector<std::string> places(const elf::File& holder) const;
};

std::vector<SplitFile> split_files_of(elf::File& file);

// This index finds the compilation unit that covers an address, without reading into any other.
class UnitIndex {
 public:
  // `file` must outlive the index.
  explicit UnitIndex(elf::File& file);

  // If a split unit is in no .dwo file and no package, `root` is the skeleton.
  std::optional<Unit> find(ElfAddress address);

  // Neighbouring ranges are joined, and those of code that the linker discarded are left out.
  std::vector<std::pair<u64, u64>> ranges_of(Dwarf_Die die) const;

 private:
  using Index = RangeIndex<Dwarf_Off>;

  std::optional<Dwarf_Die> split_unit_of(Dwarf_Die skeleton);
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
  std::deque<Package> packages_;
  HashMap<void*, std::vector<FileWatch>> dwo_watches_;  // by skeleton
};

}  // namespace perfpipe::dwarf
