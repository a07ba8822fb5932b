#pragma once

#include <elfutils/libdw.h>

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/hash.h"
#include "code/elf/file.h"

namespace perfpipe::dwarf {

// A package (.dwp) holds the .dwo files of a program, section by section, with an index by the
// units' ids. libdw reads none before version 0.191. So this takes a unit's parts out again as a
// .dwo file in memory, and has libdw join that to a skeleton.
class Package {
 public:
  // `file` must outlive the package.
  explicit Package(const elf::File& file);
  ~Package();

  // The root of the split unit that belongs to `skeleton`, if it is here.
  std::optional<Dwarf_Die> unit_of(Dwarf_Die skeleton);
  bool has_unit(u64 id) const { return rows_.contains(id); }

 private:
  class Joined;

  void read_index();
  Bytes section(std::string_view name);

  const elf::File& file_;
  u16 version_ = 0;
  std::vector<u32> columns_;  // DW_SECT_*
  std::vector<u32> offsets_;  // by row and column
  std::vector<u32> sizes_;    // the same
  HashMap<u64, u32> rows_;    // by unit id
  StringMap<Bytes> sections_;
  std::deque<std::string> inflated_;
  HashMap<u64, std::unique_ptr<Joined>> joined_;
};

}  // namespace perfpipe::dwarf
