#include "formats/perfdata/event_table.h"

#include "base/error.h"
#include "formats/perfdata/limits.h"

namespace perfpipe::perfdata {
namespace {

constexpr u64 kBeforeTime = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID;
constexpr u64 kBeforeId = kBeforeTime | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR;
constexpr u64 kTrailerFromId =
    PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER;
constexpr u64 kTrailerFromTime = PERF_SAMPLE_TIME | kTrailerFromId;
constexpr u64 kTrailer = PERF_SAMPLE_TID | kTrailerFromTime;

size_t size_of(const Attr& attr, u64 fields) {
  return sizeof(u64) * std::popcount(attr.sample_type & fields);
}

bool same_layout(const Attr& a, const Attr& b) {
  return a.sample_type == b.sample_type && a.read_format == b.read_format &&
         a.branch_sample_type == b.branch_sample_type && a.sample_regs_user == b.sample_regs_user &&
         a.sample_regs_intr == b.sample_regs_intr;
}

}  // namespace

void EventTable::add(const Attr& attr, Cursor ids) {
  if (events_.size() == kMaxEvents) {
    throw Malformed(ids.offset(), "more events than the limit of {}", kMaxEvents);
  }
  const bool has_trailer = attr.has(Attr::Flag::kSampleIdAll);
  Event& event = events_.emplace_back();
  event.attr = attr;
  event.index = events_.size() - 1;
  if (has_trailer) event.trailer_size = size_of(attr, kTrailer);
  if (attr.samples(PERF_SAMPLE_TIME)) {
    event.sample_time_at = RawRecord::kHeaderSize + size_of(attr, kBeforeTime);
    if (has_trailer) event.trailer_time_back = size_of(attr, kTrailerFromTime);
  }

  only_ = event.index == 0 ? &event : nullptr;
  if (event.index == 0) {
    unknown_event_ = event;
    unknown_event_->name = kUnknownName;
    if (attr.samples(PERF_SAMPLE_IDENTIFIER)) {
      sample_id_at_ = RawRecord::kHeaderSize;
      trailer_id_back_ = has_trailer ? sizeof(u64) : 0;
    } else if (attr.samples(PERF_SAMPLE_ID)) {
      sample_id_at_ = RawRecord::kHeaderSize + size_of(attr, kBeforeId);
      trailer_id_back_ = has_trailer ? size_of(attr, kTrailerFromId) : 0;
    }
  } else if (!same_layout(attr, events_.front().attr)) {
    unknown_event_.reset();
  }
  while (ids.remaining() >= sizeof(u64)) add_id(event, ids.read<u64>("event id"), ids.offset());
}

void EventTable::add_id(Event& event, u64 id, u64 offset) {
  if (++id_count_ > kMaxEventIds) {
    throw Malformed(offset, "more event ids than the limit of {}", kMaxEventIds);
  }
  event.ids.push_back(id);
  by_id_[id] = &event;
}

Event* EventTable::with_id(u64 id) const {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? nullptr : found->second;
}

const Event* EventTable::look_up(const RawRecord& record) const {
  if (events_.empty()) return nullptr;
  const Event* first = &events_.front();
  const size_t size = record.bytes.size();
  const size_t at = record.is_sample() ? sample_id_at_ : size - trailer_id_back_;
  if (at < RawRecord::kHeaderSize || at > size - sizeof(u64)) return first;

  const u64 id = load_in<u64>(record.order, record.bytes.data() + at);
  // What perf synthesizes has id 0.
  if (id == 0 && !record.is_sample()) return first;
  if (const Event* event = with_id(id)) return event;
  if (id == 0 || !record.is_sample()) return first;
  return unknown_event_ ? &*unknown_event_ : nullptr;
}

}  // namespace perfpipe::perfdata
