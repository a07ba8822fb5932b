#include "views/history/answer.h"

#include <algorithm>

#include "event/loss_fields.h"
#include "formats/ndjson/fields.h"
#include "formats/ndjson/writer.h"
#include "profile/event_name.h"

namespace perfpipe::history {
namespace {

bool is_meant_by(const std::string& name, const std::string& event) {
  if (name == profile::kWallEvent) return profile::is_clock(event) || event == kOffCpuEvent;
  const std::string family = profile::family_of(event);
  return name == event || name == family || name == profile::bare_name_of(family);
}

}  // namespace

void Answer::add_sums(u64 step_start_ms, const Source& source, u64 rank,
                      std::span<const Sum> sums) {
  u64& least_rank = ranks_.try_emplace(source.event, rank).first->second;
  least_rank = std::min(least_rank, rank);
  HashMap<u32, Sum>& group = groups_[{step_start_ms, source}];
  for (const Sum& more : sums) {
    Sum& sum = group[more.stack];
    sum = {more.stack, checked_sum(sum.count, more.count), checked_sum(sum.period, more.period)};
  }
}

void Answer::add_windows(u64 count, Window span, const Losses& losses, const std::string& host) {
  window_count_ += count;
  span_ = {std::min(span_.start_ms, span.start_ms), std::max(span_.end_ms, span.end_ms)};
  losses_ += losses;
  hosts_.insert(host);
}

void Answer::keep_event(const std::string& name) {
  std::vector<std::string> others;
  for (const auto& [event, rank] : ranks_) {
    if (!is_meant_by(name, event)) others.push_back(event);
  }
  if (!others.empty() && others.size() == ranks_.size()) {
    throw UsageError("no event '{}' in those windows; they have {}", name, fmt::join(others, ", "));
  }
  for (const std::string& event : others) ranks_.erase(event);
  std::erase_if(groups_,
                [&](const auto& group) { return !ranks_.contains(group.first.second.event); });
}

void Answer::write_head(Sink& sink) const {
  const auto feature = [&](const char* name, Value value) {
    sink.on_record({"feature", {{"name", name}, {"value", std::move(value)}}});
  };
  sink.on_record(Record(Header()));
  if (hosts_.size() == 1) feature("hostname", *hosts_.begin());
  if (window_count_ != 0) {
    // Here the recording's clock is the wall clock.
    const u64 first = span_.start_ms * kNanosecondsPerMillisecond;
    feature(
        "clock_data",
        Fields{{"clockid", CLOCK_REALTIME}, {"wall_clock_ns", first}, {"clockid_time_ns", first}});
    feature("sample_time",
            Fields{{"first", first}, {"last", span_.end_ms * kNanosecondsPerMillisecond}});
  }
  std::set<std::pair<u64, std::string>> events;
  for (const auto& [event, rank] : ranks_) events.emplace(rank, event);
  for (const auto& [rank, event] : events) {
    sink.on_record(
        {"attr", {{"event", event}, {"sample_type", Array{"ip", "callchain"}}, {"ids", Array()}}});
  }
  // Damage has a record of its own, which gives every later stage its status.
  Losses losses = losses_;
  if (const u64 places = std::exchange(losses.damaged_places, 0); places != 0) {
    sink.on_record(Record(Damage{"", Damage::Unit::kOffset, 0,
                                 "some windows were damaged when they were put", places - 1}));
  }
  if (Fields fields = fields_of(losses); !fields.empty())
    sink.on_record({"losses", std::move(fields)});
  for (const Damage& damage : damage_) sink.on_record(Record(damage));
}

std::string Answer::start_of_lines(const Group& group) const {
  const auto& [start_ms, source] = group;
  Fields fields{{"event", source.event}, {"pid", -1}, {"tid", -1}};
  if (!source.cgroup.empty()) fields.add("cgroup_path", source.cgroup);
  if (!source.unit.empty()) fields.add("unit", source.unit);
  if (!source.container.empty()) fields.add("container", source.container);
  if (step_ms_ != 0) {
    fields.add("window", Window{start_ms, start_ms + step_ms_}.fields());
    fields.add("time", start_ms * kNanosecondsPerMillisecond);
  }
  std::string start(ndjson::kSampleStart);
  ndjson::append_members(start, fields);
  return start;
}

void Answer::write(io::Output& output) const {
  ndjson::Writer writer(output);
  write_head(writer);
  std::vector<std::pair<u64, u64>> ids;
  for (u32 stack = 0; stack < stacks_->stack_count(); ++stack) {
    const Fingerprint id = stacks_->id_of(stack);
    ids.emplace_back(id.high, id.low);
  }
  for (const auto& [group, by_stack] : groups_) {
    std::vector<Sum> sums;
    for (const auto& [stack, sum] : by_stack) sums.push_back(sum);
    std::ranges::sort(sums, {}, [&](const Sum& sum) { return ids[sum.stack]; });
    const std::string start = start_of_lines(group);
    for (const Sum& sum : sums) {
      const std::span<const u32> objects = stacks_->stack(sum.stack);
      const std::string_view task = stacks_->object(objects.front());
      output.print(R"({},"period":{},"count":{},{})", start, sum.period, sum.count,
                   task.substr(1, task.size() - 2));
      output.write(ndjson::kStackStart);
      for (const u32& frame : objects.subspan(1)) {
        output.write(stacks_->object(frame));
        if (&frame != &objects.back()) output.put(',');
      }
      output.write("]}\n");
    }
  }
  writer.on_end();
}

bool Answer::report(const Log& log) const {
  if (window_count_ == 0) log.say("no window matches; phistory list shows what there is");
  if (losses_.damaged_places != 0) log.say("some windows were damaged when they were put");
  if (!damage_.empty()) log.say("{} is damaged: {}", damage_[0].input, damage_[0].cause);
  if (damage_.size() > 1) log.say("and {} more files cannot be read", damage_.size() - 1);
  return losses_.damaged_places != 0 || !damage_.empty();
}

}  // namespace perfpipe::history
