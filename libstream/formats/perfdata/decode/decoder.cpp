#include "formats/perfdata/decode/decoder.h"

#include "base/error.h"
#include "formats/perfdata/limits.h"
#include "formats/perfdata/records.h"

namespace perfpipe::perfdata {
namespace {

// What perf sends before the last name is a map for each kernel module, at most.
constexpr u64 kMostHeldBytes = u64{1} << 20;

bool describes_events(const RawRecord& record) {
  return record.type == record_type::kAttr || record.type == record_type::kFeature;
}

DeferredChains::Chain frames_of(const Record& deferred) {
  DeferredChains::Chain frames;
  for (const Value& entry : deferred.fields()["callchain"].elements()) {
    frames.push_back(entry.to_u64().value_or(0));
  }
  return frames;
}

}  // namespace

Decoder::Decoder(Sink& sink, const Interest& interest)
    : sink_(sink),
      interest_(interest),
      samples_(events_, interest.sample_details),
      deferred_([this](const RawRecord& record, const DeferredChains::Chain* user_frames) {
        send_after_waiting(record, user_frames);
      }) {
  sink_.on_record(Record(Header()));
}

void Decoder::take_feature(u64 number, Cursor payload) {
  std::optional<Record> record;
  if (!attempt([&] { record = decode_feature(number, payload, cpu_count_); })) return;
  const Value& value = record->fields()["value"];
  switch (number) {
    case feature::kTracingData:
      if (!value.is_null()) take_tracing_data(payload);
      break;
    case feature::kVersion: is_ours_ = value.text().starts_with("perfpipe "); break;
    case feature::kSampleTime:
      // perf opens a pipe with zeros too, but never sends the span.
      awaits_end_ = is_ours_ && value["last"].to_u64() == 0;
      if (awaits_end_) return;
      break;
    case feature::kArch: samples_.set_arch(value.text()); break;
    case feature::kNrCpus: cpu_count_ = value["available"].to_u64().value_or(0); break;
    case feature::kEventDesc: names_.note_descriptions(value); break;
    case feature::kSimpleperfMetaInfo: names_.note_simpleperf_meta_info(payload.rest()); break;
    default: break;
  }
  sink_.on_record(*record);
}

void Decoder::take_tracing_data(Cursor payload) {
  tracepoint::TracingData data = tracepoint::TracingData::parse(payload);
  for (const auto& [config, format] : data.formats) {
    names_.note_tracepoint(config, format.system + ':' + format.name);
  }
  samples_.set_tracing_data(std::move(data));
}

void Decoder::take(const RawRecord& record) {
  if (record.is_sample()) return take_sample(record);
  if (in_head_) {
    if (held_size_ > kMostHeldBytes || (record.is_from_kernel() && are_all_named())) end_head();
    // Tracing data may be large, but what is held of it is not.
    if (!describes_events(record)) held_size_ += std::min<u64>(record.bytes.size(), UINT16_MAX);
  }
  record.is_from_kernel() ? take_from_kernel(record) : take_from_recorder(record);
}

inline Sample* Decoder::decode_sample(const RawRecord& record) {
  const Event* event = events_.event_of(record);
  if (event == nullptr) {
    note_damage(record.offset, "a sample belongs to no event that the recording describes");
    return nullptr;
  }
  try {
    return &samples_.decode(record, *event);
  } catch (const Malformed& fault) {
    note_damage(record.offset, fmt::format("sample record: {}", fault.what()));
    return nullptr;
  }
}

inline void Decoder::send_sample(Sample& sample) {
  if (!sample.counters.empty()) samples_.advance_counters();
  sink_.on_sample(sample);
}

void Decoder::take_sample(const RawRecord& record) {
  if (in_head_) end_head();
  if (!interest_.data) return;
  Sample* sample = decode_sample(record);
  if (sample == nullptr) return;
  if (const auto cookie = DeferredChains::cookie_of(*sample)) {
    deferred_.add_sample(record, sample->tid, *cookie);
  } else if (deferred_.is_holding()) {
    deferred_.add_other(record);
  } else {
    send_sample(*sample);
  }
}

std::optional<Record> Decoder::decode(const RawRecord& record) {
  std::optional<Record> decoded;
  attempt([&] {
    decoded = record.is_from_kernel() ? decode_kernel_record(record, events_.event_of(record))
                                      : decode_recorder_record(record);
  });
  return decoded;
}

void Decoder::take_from_kernel(const RawRecord& record) {
  if (!interest_.data) return;
  std::optional<Record> decoded = decode(record);
  if (!decoded) return;
  const i32 tid = decoded->stamp().tid;
  if (record.type == record_type::kCallchainDeferred &&
      deferred_.add_chain(tid, decoded->fields()["cookie"].to_u64().value_or(0),
                          frames_of(*decoded))) {
    return;
  }
  if (record.type == PERF_RECORD_EXIT) deferred_.end_thread(tid);
  deferred_.is_holding() ? deferred_.add_other(record) : send(std::move(*decoded));
}

void Decoder::send_after_waiting(const RawRecord& record,
                                 const DeferredChains::Chain* user_frames) {
  if (!record.is_sample()) {
    if (std::optional<Record> decoded = decode(record)) send(std::move(*decoded));
  } else if (Sample* sample = decode_sample(record)) {
    deferred_.join(*sample, user_frames);
    send_sample(*sample);
  }
}

void Decoder::take_from_recorder(const RawRecord& record) {
  using namespace record_type;
  Cursor body = record.body();
  if (record.type == kAttr) {
    attempt([&] {
      const Attr attr = Attr::parse(body.split(Attr::size_at(body), "attr"));
      events_.add(attr, body);
    });
    if (!in_head_) announce_events();
  } else if (record.type == kFeature) {
    u64 number = 0;
    // A feature without a payload marks the end of the features, whatever its number.
    if (attempt([&] { number = body.read<u64>("feature number"); }) && !body.empty()) {
      take_feature(number, body);
    }
  } else if (record.type == kFinishedRound) {
    end_head();
  } else if (std::optional<Record> decoded = decode(record)) {
    if (record.type == kTracingData || record.type == kSimpleperfTracingData) {
      take_tracing_data(body.split(body.read<u32>("size"), "tracing data"));
    }
    attempt([&] { learn_from(record, decoded->fields()); });
    if (interest_.data) send(std::move(*decoded));
    if (record.type == kFinishedInit) end_head();
  }
}

void Decoder::learn_from(const RawRecord& record, const Fields& fields) {
  const auto number = [](const Value& value) { return value.to_u64().value_or(0); };
  if (record.type == record_type::kEventType) {
    names_.note_tracepoint(number(fields["config"]), fields["name"].text());
  } else if (record.type == record_type::kEventUpdate && !fields["name"].is_null()) {
    names_.note_update(number(fields["id"]), fields["name"].text());
  } else if (record.type == record_type::kSimpleperfEventIds) {
    for (const Value& entry : fields["entries"].elements()) {
      const u64 index = number(entry["attr"]);
      if (index < events_.all().size()) {
        events_.add_id(events_.all()[index], number(entry["id"]), record.offset);
      }
    }
  }
}

bool Decoder::are_all_named() {
  const std::deque<Event>& events = events_.all();
  while (named_ < events.size() && !names_.stored_name(events[named_]).empty()) ++named_;
  return named_ == events.size();
}

void Decoder::end_head() {
  if (!std::exchange(in_head_, false)) return;
  announce_events();
  for (const Record& record : std::exchange(held_, {})) sink_.on_record(record);
}

void Decoder::announce_events() {
  for (; announced_ < events_.all().size(); ++announced_) {
    Event& event = events_.all()[announced_];
    event.name = names_.stored_name(event);
    if (event.name.empty()) event.name = event.attr.usual_name();
    Fields fields{{"event", event.name}};
    event.attr.describe(fields);
    fields.add("ids", Array(event.ids.begin(), event.ids.end()));
    sink_.on_record({"attr", std::move(fields)});
  }
}

void Decoder::send(Record record) {
  samples_.note(record);
  in_head_ ? held_.push_back(std::move(record)) : sink_.on_record(record);
}

void Decoder::note_damage(u64 offset, std::string_view cause, std::string_view file) {
  if (++damage_count_ > kMaxListedDamage) damage_.pop_back();
  // The last place stays listed, since it may be why reading stopped.
  damage_.push_back({std::string(file), Damage::Unit::kOffset, offset, std::string(cause)});
}

bool Decoder::attempt(const std::function<void()>& work, std::string_view file) {
  try {
    work();
    return true;
  } catch (const Malformed& fault) {
    note_damage(fault.offset(), fault.what(), file);
    return false;
  }
}

void Decoder::expect_end(u64 offset) {
  if (awaits_end_ && interest_.data) {
    note_damage(offset, "the recording stops before its end; was the recorder killed?");
  }
}

void Decoder::finish() {
  end_head();
  deferred_.finish();
  if (damage_count_ > kMaxListedDamage) {
    damage_.back().unlisted = damage_count_ - kMaxListedDamage;
  }
  for (const Damage& damage : damage_) sink_.on_record(Record(damage));
}

}  // namespace perfpipe::perfdata
