#pragma once

#include <optional>

#include "base/hash.h"
#include "event/losses.h"
#include "event/origin.h"
#include "event/record.h"

namespace perfpipe {

// What a recording has said of itself so far.
class Recording {
 public:
  void note(const Record& record);

  const Origin& origin() const { return origin_; }
  // Null if the stream has no such attr, as after grep.
  const EventAttr* attr_of(std::string_view event) const;
  // perf.data files give this in their head.
  std::optional<u64> last_sample_time() const { return last_sample_time_; }
  Losses losses() const;

 private:
  void note(const Feature& feature);
  void note(const Lost& lost, u64 event_id);
  bool is_dummy(u64 event_id) const;
  void note_kernel(CpuMode mode, const ObjectId& object);

  Origin origin_;
  StringMap<EventAttr> attrs_;
  std::optional<u64> last_sample_time_;
  // perf counts what full rings lost twice: as it happens, and for each event at the end.
  u64 lost_in_rings_ = 0;
  u64 total_of_samples_ = 0;
  u64 total_of_others_ = 0;
  Losses losses_;
};

}  // namespace perfpipe
