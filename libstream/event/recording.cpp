#include "event/recording.h"

#include <linux/perf_event.h>

#include <algorithm>

namespace perfpipe {
namespace {

std::optional<Origin::ClockPair> clock_pair(const Value& value) {
  const auto wall = value["wall_clock_ns"].to_u64();
  const auto recording = value["clockid_time_ns"].to_u64();
  if (!wall || !recording) return std::nullopt;
  return Origin::ClockPair{*wall, *recording, value["clockid"].to_i64().value_or(0)};
}

}  // namespace

void Recording::note(const Record& record) {
  if (const auto* mapping = record.as<Mapping>()) {
    note_kernel(mapping->mode, mapping->object);
  } else if (const auto* list = record.as<BuildIdList>()) {
    for (const auto& [mode, object] : list->entries) note_kernel(mode, object);
  } else if (const auto* feature = record.as<Feature>()) {
    note(*feature);
  } else if (const auto* attr = record.as<EventAttr>()) {
    attrs_.insert_or_assign(attr->event, *attr);
  } else if (const auto* lost = record.as<Lost>()) {
    note(*lost, record.stamp().event_id);
  } else if (const auto* times = record.as<CounterTimes>()) {
    losses_.multiplexed_time += times->enabled;
    losses_.uncounted_time += times->enabled - std::min(times->running, times->enabled);
  } else if (const auto* damage = record.as<Damage>()) {
    losses_.damaged_places += 1 + damage->unlisted;
  } else if (const auto* stored = record.as<StoredLosses>()) {
    losses_ += stored->losses;
  } else if (record.is<Throttle>()) {
    ++losses_.throttles;
  }
}

void Recording::note(const Feature& feature) {
  const auto& [name, value] = feature;
  if (name == "hostname") origin_.hostname = value.text();
  if (name == "osrelease") origin_.os_release = value.text();
  if (name == "arch") origin_.arch = value.text();
  if (name == "command") origin_.command = value.text();
  if (name == "clock_data") origin_.clocks = clock_pair(value);
  if (name == "sample_time") last_sample_time_ = value["last"].to_u64();
}

void Recording::note(const Lost& lost, u64 event_id) {
  switch (lost.kind) {
    case Lost::Kind::kRingFull: lost_in_rings_ += lost.count; break;
    case Lost::Kind::kSamples: losses_.samples += lost.count; break;
    case Lost::Kind::kClosingTotal:
      (is_dummy(event_id) ? total_of_others_ : total_of_samples_) += lost.count;
      break;
    case Lost::Kind::kFiltered: break;
    case Lost::Kind::kDataMaps:
    case Lost::Kind::kTracking: losses_.other_records += lost.count; break;
  }
}

// A dummy event gives no samples. perf adds one to bring the records of maps and tasks.
bool Recording::is_dummy(u64 event_id) const {
  return std::ranges::any_of(attrs_, [&](const auto& entry) {
    const EventAttr& attr = entry.second;
    return attr.pmu_type == PERF_TYPE_SOFTWARE && attr.config == PERF_COUNT_SW_DUMMY &&
           std::ranges::count(attr.ids, event_id) != 0;
  });
}

void Recording::note_kernel(CpuMode mode, const ObjectId& object) {
  if (mode == CpuMode::kKernel && !object.build_id.empty() && object.is_kernel_image(mode)) {
    origin_.kernel_build_id = object.build_id;
  }
}

const EventAttr* Recording::attr_of(std::string_view event) const {
  const auto attr = attrs_.find(event);
  return attr == attrs_.end() ? nullptr : &attr->second;
}

Losses Recording::losses() const {
  Losses losses = losses_;
  losses.samples +=
      std::max(lost_in_rings_, total_of_samples_ + total_of_others_) - total_of_others_;
  losses.other_records += total_of_others_;
  return losses;
}

}  // namespace perfpipe
