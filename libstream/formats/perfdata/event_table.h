#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "base/hash.h"
#include "formats/perfdata/attr.h"
#include "formats/perfdata/raw_record.h"

namespace perfpipe::perfdata {

struct Event {
  Attr attr;
  std::string name;
  std::vector<u64> ids;  // one for each CPU or thread that it was opened on
  size_t index = 0;

  size_t trailer_size = 0;       // of kernel records other than samples
  size_t sample_time_at = 0;     // from the start of a sample; 0 if it has no time
  size_t trailer_time_back = 0;  // from the end of other records; 0 if they have no time
};

// Holds a recording's events, and tells which of them a record belongs to.
class EventTable {
 public:
  static constexpr std::string_view kUnknownName = "[unknown]";

  // Both throw Malformed past a limit. `ids` holds nothing but ids.
  void add(const Attr& attr, Cursor ids);
  void add_id(Event& event, u64 id, u64 offset);

  std::deque<Event>& all() { return events_; }
  // Both are null if there is no such event.
  Event* with_id(u64 id) const;
  const Event* at(u64 index) const { return index < events_.size() ? &events_[index] : nullptr; }

  // Returns null if there are no events, or if a sample's id is unknown and so is its layout.
  const Event* event_of(const RawRecord& record) const {
    return only_ != nullptr ? only_ : look_up(record);
  }

  // The record must be from the kernel. It has no time unless its event asks for one.
  std::optional<u64> time_of(const RawRecord& record) const {
    const Event* event = event_of(record);
    if (event == nullptr) return std::nullopt;
    const size_t size = record.bytes.size();
    const size_t at = record.is_sample() ? event->sample_time_at : size - event->trailer_time_back;
    if (at < RawRecord::kHeaderSize || at > size - sizeof(u64)) return std::nullopt;
    return load_in<u64>(record.order, record.bytes.data() + at);
  }

 private:
  const Event* look_up(const RawRecord& record) const;

  std::deque<Event> events_;
  const Event* only_ = nullptr;
  // This stands in for the event of an unknown id, while all events lay out their samples alike.
  std::optional<Event> unknown_event_;
  HashMap<u64, Event*> by_id_;
  u64 id_count_ = 0;
  // All events keep their id in one place, counted from the start or the end as for times.
  size_t sample_id_at_ = 0;
  size_t trailer_id_back_ = 0;
};

}  // namespace perfpipe::perfdata
