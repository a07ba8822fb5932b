#pragma once

#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "views/datatype/attributor.h"

namespace perfpipe::datatype {

inline constexpr u64 kCacheLine = 64;

// Threads write different members of one cache line of one object, so the line moves between their
// CPUs although they have no data in common there.
struct FalseSharing {
  struct Writer {
    i32 tid = -1;
    std::string comm;
    u64 stores = 0;
    std::set<std::pair<u64, std::string_view>> members;  // by offset and path
    u64 first_time = ~u64{0};
    u64 last_time = 0;
  };

  const Type* type = nullptr;
  i32 pid = -1;
  Address object = 0;
  Address line = 0;
  std::vector<Writer> writers;

  u64 stores() const;
};

// The detector keeps the sampled stores of one event by object and cache line.
class SharingDetector {
 public:
  void add(const Sample& sample, const Attribution& attribution);
  // The line with the most stores comes first.
  std::vector<FalseSharing> findings() const;

 private:
  // The key is the process, the object's address, its type's fingerprint and the line.
  HashMap<std::tuple<i32, Address, u64, Address>, FalseSharing> lines_;
};

}  // namespace perfpipe::datatype
