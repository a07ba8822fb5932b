#pragma once

#include <map>
#include <vector>

#include "base/hash.h"
#include "stacks/unwind/x86_64/frame_layout.h"

namespace perfpipe::unwind::x86 {

// Follows all paths from the entry of a function, once, and keeps what they agree on. This works
// for functions that never return, and shows whether the frame pointer has been set.
class PathsFromEntry {
 public:
  PathsFromEntry(Bytes code, u64 address) : text_{code, address} {}

  // The row is that at the start of the instruction that holds `address`.
  std::optional<CfiRow> row_at(u64 address, u64 start, u64 end);
  // Without symbols, the function is taken to start at the nearest address that code refers to.
  std::optional<CfiRow> row_from_likely_entry(u64 address);

 private:
  struct Layout {
    // How far each points below the CFA, if that is known.
    std::optional<i32> stack_pointer = CfiRow::kWordSize;
    std::optional<i32> frame_pointer;
    Places places{};
    bool is_sure = true;  // some path leads here past no call and no computed jump

    std::optional<i64> from_cfa(std::optional<Sum> address) const;
    void apply(const Effect& effect);
    void meet(const Layout& other);
    bool operator==(const Layout&) const = default;
  };
  struct Visit {
    Layout layout;
    u8 length = 0;
  };
  using Visits = std::map<u64, Visit>;

  static CfiRow row_of(const Layout& layout);
  const Layout* layout_at(u64 address, u64 start, u64 end);
  Visits visit_all(u64 start, u64 end) const;

  Text text_;
  std::optional<std::vector<u64>> entries_;
  HashMap<u64, Visits> functions_;  // by their start
};

}  // namespace perfpipe::unwind::x86
