#include "profile/profile.h"

#include "event/sample.h"
#include "profile/event_name.h"

namespace perfpipe::profile {

Unit unit_of_periods(std::string_view event) {
  const std::string name = bare_name_of(event);
  if (name == "cpu-clock" || name == "task-clock" || name == kOffCpuEvent)
    return Unit::kNanoseconds;
  // These are the sample types of Go's profiles.
  if (name == "cpu" || name == "delay" || name == "wall") return Unit::kNanoseconds;
  if (name == "alloc_space" || name == "inuse_space") return Unit::kBytes;
  return name == "samples" ? Unit::kSamples : Unit::kEvents;
}

void Profile::merge(Profile other) {
  if (!other.parts.empty())
    unit = parts.empty() || unit == other.unit ? other.unit : Unit::kUnknown;
  parts.insert(parts.end(), other.parts.begin(), other.parts.end());
  stacks.merge(std::move(other.stacks));
  samples += other.samples;
  filtered += other.filtered;
  has_waits |= other.has_waits;
  cut += other.cut;
  gapped += other.gapped;
  unnamed += other.unnamed;
}

}  // namespace perfpipe::profile
