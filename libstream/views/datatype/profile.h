#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "views/datatype/sharing.h"

namespace perfpipe::datatype {

// The text looks like "struct node: next", or like "double weights" for a type without members.
std::string label_of(const Type& type, std::string_view name);
// This is the member's path or, for a type without members, the variable's name.
std::string_view name_of(const Hit& hit);

struct Accesses {
  u64 loads = 0;
  u64 stores = 0;  // with those that load as well

  u64 samples() const { return loads + stores; }
  Accesses& operator+=(const Accesses& other) {
    loads += other.loads;
    stores += other.stores;
    return *this;
  }
};

struct MemberCounts {
  Accesses accesses;
  std::map<Accessor, Accesses> by_accessor;
};

// These count the samples of one event on one type, as one object defines it.
struct TypeCounts {
  std::string object_path;
  u64 samples = 0;
  u64 inferred = 0;
  // Each unit has its own copy of a type, so several parts may stand for one member.
  HashMap<const Part*, Accesses> by_part;
  std::map<std::string_view, MemberCounts> by_name;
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
  bool was_recorded_with_data = false;      // by -d
  std::array<u64, kWhyCount> by_outcome{};  // Why::kNone counts those that were typed
  std::map<std::pair<std::string, u64>, TypeCounts> types;  // by object and fingerprint
  std::map<std::pair<Why, std::string>, u64> failures_by_object;
  SharingDetector sharing;

  u64 typed() const { return by_outcome[0]; }
  double percent(u64 part) const {
    return 100 * static_cast<double>(part) / static_cast<double>(std::max<u64>(samples, 1));
  }
  bool could_use_values() const;
  std::vector<const TypeCounts*> hottest_first() const;
};

// The profile counts samples by event, type and member. Events are never added together.
class Profile {
 public:
  // `attr` is null if the stream lacks it.
  void add(const Sample& sample, const EventAttr* attr, const Attribution& attribution);

  void add_losses(const Losses& losses) { losses_ += losses; }
  // These phrases say what the recordings lack.
  std::vector<std::string> shortfalls() const;

  const std::vector<EventCounts>& events() const { return events_; }  // in order of appearance
  bool has_typed_samples() const;

  // Advice says how to get more samples typed, and is given only where that would gain much.
  std::vector<std::string> advice() const;

 private:
  std::vector<EventCounts> events_;
  Losses losses_;
};

}  // namespace perfpipe::datatype
