#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "views/datatype/attributor.h"

namespace perfpipe::datatype {

// These count the samples of one event on one type, as one object defines it.
struct TypeCounts {
  std::string object_path;
  u64 samples = 0;
  u64 inferred = 0;
  // Each unit has its own copy of a type, so several parts may stand for one member.
  HashMap<const Part*, u64> by_part;
  std::vector<const Part*> wholes;

  const Type& type() const { return wholes.front()->type(); }
  // The name may be a typedef's, and may lack the keyword and the namespaces.
  bool is_called(std::string_view name) const;
};

struct EventCounts {
  std::string event;
  u64 samples = 0;
  u64 inferred = 0;
  u64 without_values = 0;                   // with neither an address nor registers
  std::array<u64, kWhyCount> by_outcome{};  // Why::kNone counts those that were typed
  std::map<std::pair<std::string, u64>, TypeCounts> types;  // by object and fingerprint
  std::map<std::pair<Why, std::string>, u64> failures_by_object;

  u64 typed() const { return by_outcome[0]; }
  std::vector<const TypeCounts*> hottest_first() const;
};

// The profile counts samples by event, type and member. Events are never added together.
class Profile {
 public:
  void add(const Sample& sample, const Attribution& attribution);

  const std::vector<EventCounts>& events() const { return events_; }  // in order of appearance
  bool has_typed_samples() const;

  // Advice says how to get more samples typed, and is given only where that would gain much.
  std::vector<std::string> advice() const;

 private:
  std::vector<EventCounts> events_;
};

}  // namespace perfpipe::datatype
