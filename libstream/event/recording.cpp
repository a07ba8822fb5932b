#include "event/recording.h"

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
    lost_[static_cast<size_t>(lost->kind)] += lost->count;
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
  const auto [in_rings, elsewhere, in_totals] = lost_;
  Losses losses = losses_;
  losses.samples += std::max(in_rings, in_totals) + elsewhere;
  return losses;
}

}  // namespace perfpipe
