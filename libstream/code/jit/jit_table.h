#pragma once

#include <boost/container/small_vector.hpp>
#include <deque>
#include <optional>

#include "base/hash.h"
#include "code/jit/function.h"
#include "runtimes/runtime.h"

namespace perfpipe::jit {

// The table holds the functions of one list. A runtime may reuse an address, so many can cover one.
class JitTable {
 public:
  struct Match {
    const Function* function = nullptr;
    bool is_ambiguous = false;  // different functions were there, and no times tell them apart
    bool is_doubtful = false;   // the function was there at another time
  };

  // The reference lasts as long as the table.
  Function& add(Function function);
  bool empty() const { return functions_.empty(); }

  // This takes a time that is logarithmic in the number of functions that had the address. A
  // function may have run for `delay` before it was listed.
  Match find(Address address, std::optional<u64> time, runtimes::Writing writing,
             u64 delay = 0) const;

 private:
  // Indexes of functions, in the order in which they were listed.
  using Versions = boost::container::small_vector<u32, 2>;

  // The functions that had an address, as seen from one moment.
  struct Neighbours {
    std::optional<u32> before;  // the last that was listed by then
    std::optional<u32> after;   // the first that was not
    // These are about those that may have been loaded by then, though they were listed later.
    const Function* possible = nullptr;
    bool has_rival = false;
  };

  Neighbours neighbours_of(Address address, std::optional<u64> time, bool is_prompt) const;
  bool precedes(u32 first, u32 second) const;

  std::deque<Function> functions_;
  // A function is cut into aligned blocks whose sizes are powers of two. So an address is in one
  // block of each size, and every function in that block covers it. A block's key is its middle,
  // doubled, which no block of another size has.
  HashMap<u64, Versions> blocks_;
  u64 block_sizes_ = 0;  // a bit for each that occurs
};

}  // namespace perfpipe::jit
