#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "base/hash.h"

namespace perfpipe::jit {

struct JitFunction {
  Address start = 0;
  u64 size = 0;
  std::optional<u64> loaded_at;  // on the recording's clock
  std::string name;
};

// The table holds the functions that a runtime generated. It may reuse an address, so several can
// cover one.
class JitTable {
 public:
  struct Match {
    const JitFunction* function = nullptr;
    bool is_ambiguous = false;  // different functions were there, and no times tell them apart
  };

  // These take the part of a file that they have not seen, and return how much of it they used:
  // the runtime may be in the middle of writing the rest.
  size_t add_perf_map(Bytes text);
  size_t add_jitdump(Bytes bytes, bool clock_is_monotonic);

  Match find(Address address, std::optional<u64> time) const;

 private:
  struct DumpFormat {
    std::endian order;
    bool has_monotonic_times;
  };

  void add(JitFunction function);

  std::deque<JitFunction> functions_;
  HashMap<u64, std::vector<const JitFunction*>> by_page_;
  std::vector<const JitFunction*> large_;
  std::optional<DumpFormat> dump_format_;
  HashMap<u64, const JitFunction*> by_dump_index_;
};

}  // namespace perfpipe::jit
