#pragma once

#include <map>

#include "base/cfi_row.h"
#include "base/hash.h"
#include "stacks/unwind/aarch64/path.h"

namespace perfpipe::unwind::aarch64 {

// Follows all paths from the entry of a function, once, and keeps what they agree on. Unwind tables
// do not say whether the frame pointer has been set, so this runs for code that has them too.
class PathsFromEntry {
 public:
  // How the paths came to an address.
  enum class Reach : u8 {
    kGuessed,   // it is taken for a case of a switch, or for a handler of exceptions
    kPastCall,  // which may be one that never returns
    kSure,
  };
  struct Finding {
    CfiRow row;
    Reach reach;
    bool has_live_link;  // the link register still holds the return address, or does again
    bool has_lost_link;  // the return address is neither there nor on the stack
  };

  PathsFromEntry(Bytes code, u64 address) : text_{code, address} {}

  // All three tell of the start of the instruction that holds `address`.
  std::optional<Finding> find(u64 address, u64 start, u64 end);
  // Without symbols, the function is taken to start at the nearest address that code refers to.
  std::optional<Finding> find_from_likely_entry(u64 address);
  std::optional<CfiRow> row_at(u64 address, u64 start, u64 end);
  std::optional<CfiRow> row_from_likely_entry(u64 address);

 private:
  struct State {
    Path path;
    Reach reach = Reach::kSure;

    void meet(const State& other);
    bool operator==(const State&) const = default;
  };
  // A block starts wherever a branch leads, and after each instruction that stops.
  using Blocks = std::map<u64, std::optional<State>>;

  Blocks blocks_of(u64 start, u64 end) const;
  Blocks visit_all(u64 start, u64 end) const;

  Text text_;
  std::optional<std::vector<u64>> entries_;
  HashMap<u64, Blocks> functions_;  // by their start
};

}  // namespace perfpipe::unwind::aarch64
