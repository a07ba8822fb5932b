#include "views/history/entry_builder.h"

#include "base/error.h"
#include "formats/ndjson/fields.h"
#include "profile/function.h"
#include "views/history/labels.h"

namespace perfpipe::history {
namespace {

// Views tell functions of one name apart by where in a page they start, so `ip` keeps that much.
std::string json_of(Frame frame, u32 start) {
  if (frame.off) frame.off = 0;
  frame.dso_off.reset();
  frame.interrupted = false;
  const ObjectId object{frame.object->path, {}, {}};
  ndjson::Json json;
  ndjson::put(json, R"({"ip":)");
  ndjson::HexNumber::write(json, start);
  ndjson::for_each_frame_field(std::as_const(frame), object, ndjson::FieldWriter{json});
  ndjson::put(json, "}");
  return fmt::to_string(json);
}

std::string json_of_task(const Sample& sample) {
  Fields fields;
  if (sample.comm) fields.add("comm", *sample.comm);
  if (sample.state) fields.add("state", name_of(*sample.state));
  fields.add("mode", name_of(sample.mode));
  if (sample.truncated) fields.add("truncated", true);
  std::string json;
  ndjson::append_value(json, fields);
  return json;
}

}  // namespace

void EntryBuilder::on_record(const Record& record) {
  if (const auto* attr = record.as<EventAttr>()) rank_of(attr->event);
  if (const auto* damage = record.as<Damage>()) current_->damaged_places += 1 + damage->unlisted;
  if (const auto* end = record.as<WindowEnd>()) close(*end);
}

void EntryBuilder::on_sample(Sample& sample) {
  if (!sample.window) {
    throw Error("these samples belong to no window; make them with: psym --merge --window 60s");
  }
  Draft& draft = current_->drafts[*sample.window];
  const u32 stack = stack_of(sample, draft);
  const u64 count = sample.count.value_or(1);
  const auto add = [&](std::string_view event, u64 period) {
    Sum& sum = draft.sums[{std::string(event), std::string(sample.cgroup_path),
                           std::string(sample.unit), std::string(sample.container)}][stack];
    sum = {stack, checked_sum(sum.count, count), checked_sum(sum.period, period)};
    draft.tally += hash_bytes(event, sample.tid) * (count + 2 * period);
  };
  // Views take each counter of a group for an event, and prefer its reading to the period.
  u64 period = sample.period;
  for (const Counter& counter : sample.counters) {
    if (counter.event == sample.event) {
      period = counter.delta;
    } else if (counter.delta != 0) {
      add(counter.event, counter.delta);
    }
  }
  add(sample.event, period);
}

void EntryBuilder::on_end() {
  if (const u64 count = current_->drafts.size(); count != 0) {
    log_.say("the input stops inside {} window{}; half a window is not stored", count,
             count == 1 ? "" : "s");
    unclosed_ += count;
  }
  current_.reset();
}

u32 EntryBuilder::stack_of(const Sample& sample, Draft& draft) {
  objects_.assign(1, draft.stacks->add_object(json_of_task(sample)));
  for (const auto& [ip, frame] : sample.stack) {
    using profile::Function;
    const u32 start = Function::has_start(*frame) ? (ip - *frame->off) & Function::kPageMask : 0;
    const auto [known, is_new] = draft.objects.try_emplace({frame->id, start});
    if (is_new) known->second = draft.stacks->add_object(json_of(*frame, start));
    objects_.push_back(known->second);
  }
  return draft.stacks->add_stack(objects_);
}

u64 EntryBuilder::rank_of(std::string_view event) {
  std::vector<std::string>& events = current_->events;
  const size_t rank = std::ranges::find(events, event) - events.begin();
  if (rank == events.size()) events.emplace_back(event);
  return rank;
}

void EntryBuilder::close(const WindowEnd& end) {
  if (end.window.end_ms <= end.window.start_ms || end.window.end_ms > kLatestMillisecond) {
    throw Error("a window from {} to {} ms is out of range", end.window.start_ms,
                end.window.end_ms);
  }
  const Origin& origin = current_->recording.origin();
  Draft draft = std::move(current_->drafts[end.window]);
  current_->drafts.erase(end.window);

  Entry entry;
  entry.window = end.window;
  entry.labels = with_host(labels_, origin.hostname);
  entry.losses = end.losses;
  // psym has counted the damage that it passed on, but not what befell its output.
  entry.losses.damaged_places =
      std::max(end.losses.damaged_places, std::exchange(current_->damaged_places, 0));
  entry.stacks = draft.stacks;
  for (const auto& [source, sums] : draft.sums) {
    Series& series = entry.series.emplace_back(Series{source, rank_of(source.event)});
    for (const auto& [stack, sum] : sums) series.sums.push_back(sum);
  }

  // The same samples get the same id, even if they are named afresh before they are put again.
  std::string key = fmt::format("{} {} {} {} {} ", end.window.start_ms, end.window.end_ms, end.late,
                                origin.clocks ? origin.clocks->wall : 0, draft.tally);
  ndjson::append_value(key, fields_of(entry.labels));
  entry.id = Fingerprint::of(key);
  store_(entry);
}

}  // namespace perfpipe::history
