#include "profile/profile.h"

#include "event/sample.h"
#include "profile/event_name.h"

namespace perfpipe::profile {

Unit unit_of_periods(std::string_view event, std::string_view stated) {
  if (stated == "nanoseconds") return Unit::kNanoseconds;
  if (stated == "bytes") return Unit::kBytes;
  if (stated == "samples" || event == "samples") return Unit::kSamples;
  const bool is_time = is_clock(event) || event == kOffCpuEvent || event == kWallEvent;
  return is_time && stated.empty() ? Unit::kNanoseconds : Unit::kEvents;
}

void Profile::merge(Profile other) {
  if (other.stacks.size() > stacks.size()) std::swap(stacks, other.stacks);
  add(other);
}

void Profile::add(const Profile& other) {
  if (!other.parts.empty())
    unit = parts.empty() || unit == other.unit ? other.unit : Unit::kUnknown;
  parts.insert(parts.end(), other.parts.begin(), other.parts.end());
  stacks.add(other.stacks);
  add_counts(other);
}

void Profile::add_sums(const Profile& later) {
  event = later.event;
  if (!later.parts.empty()) unit = later.unit;
  stacks.add({}, later.stacks.total());
  add_counts(later);
  losses = later.losses;
  samples_of_all_events = later.samples_of_all_events;
}

void Profile::add_counts(const Profile& other) {
  samples += other.samples;
  filtered += other.filtered;
  has_waits |= other.has_waits;
  cut += other.cut;
  gapped += other.gapped;
  unnamed += other.unnamed;
}

}  // namespace perfpipe::profile
