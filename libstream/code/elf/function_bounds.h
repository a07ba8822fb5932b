#pragma once

#include <optional>
#include <vector>

#include "code/elf/file.h"

namespace perfpipe::elf {

// Unwind tables survive stripping, so they tell where functions start and end without symbols.
class FunctionBounds {
 public:
  explicit FunctionBounds(const File& file);

  std::optional<u64> next_start(u64 address) const;
  // The function that holds `address`, or the part of one that the compiler has split off.
  std::optional<CodeRange> around(u64 address) const;

 private:
  struct Entry {
    u64 start;
    u64 fde;
  };

  bool use_linkers_table();
  void list_fdes();
  std::optional<CodeRange> range_of_fde(u64 fde) const;
  size_t size() const;
  Entry entry(size_t index) const;
  size_t count_up_to(u64 address) const;

  const File& file_;
  u64 base_ = 0;
  Bytes table_;  // sorted pairs of distances from base_: to a function, and to its FDE
  std::vector<Entry> listed_;  // sorted; for a file without that table, such as a static program
};

}  // namespace perfpipe::elf
