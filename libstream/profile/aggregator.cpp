#include "profile/aggregator.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "event/recording.h"
#include "profile/event_name.h"
#include "profile/wording.h"

namespace perfpipe::profile {
namespace {

// A period is what the kernel aimed for. Where the counter was read, it says what happened.
u64 delta_of_sampled_event(const Sample& sample) {
  for (const Counter& counter : sample.counters) {
    if (counter.event == sample.event) return counter.delta;
  }
  return sample.period;
}

u64 end_of(u64 time, u64 duration) { return time + std::min(duration, ~time); }

}  // namespace

Aggregator::Aggregator(AggregatorOptions options, Labels& labels, const Log& log)
    : options_(std::move(options)),
      labels_(labels),
      log_(log),
      names_(options_.selection.focus, options_.selection.ignore),
      builder_(options_, labels, names_),
      chooses_threads_(
          !std::ranges::all_of(options_.selection.tasks, &Selection::Wanted::is_empty)) {}

void Aggregator::on_begin(const Recording& recording) {
  recording_ = &recording;
  recording_has_times_ = false;
}

void Aggregator::on_record(const Record& record) {
  if (const auto* attr = record.as<EventAttr>()) events_.declare(attr->event);
  labels_.note(record);
}

void Aggregator::on_end() {
  events_.end_recording();
  builder_.forget_frames();
  losses_ += recording_->losses();
  origins_.push_back(recording_->origin());
  recording_ = nullptr;
}

void Aggregator::on_sample(Sample& sample) {
  note_time(sample);
  if (options_.data) saw_data_ |= !sample.details["data"].is_null();
  const bool is_chosen = !chooses_threads_ || options_.selection.admits_thread(sample);
  if (is_chosen) {
    if (options_.rewrite) options_.rewrite(sample);
    builder_.build(sample);
  }

  const u64 count = sample.count.value_or(1);
  const bool by_period = options_.weighting == Weighting::kPeriod;
  Admitted entry{.weight = Weight(by_period ? delta_of_sampled_event(sample) : count),
                 .count = count,
                 .time = sample.time,
                 .duration = sample.duration(),
                 .pid = sample.pid,
                 .tid = sample.tid,
                 .comm = sample.comm.value_or("")};
  samples_read_ += count;
  Profile& own = events_.sampled(sample.event);
  own.has_waits |= sample.state.has_value();
  submit(own, sample.event, entry, is_chosen);
  for (const Counter& counter : sample.counters) {
    if (counter.event == sample.event) continue;
    Profile& member = events_.read(counter.event);
    entry.weight = Weight(by_period ? counter.delta : count);
    if (entry.weight.is_zero()) {
      member.samples += count;
      if (!is_chosen) member.filtered += count;
    } else {
      submit(member, counter.event, entry, is_chosen);
    }
  }
}

void Aggregator::add(const NamedStack& named) {
  if (!std::exchange(saw_folded_, true)) folded_.parts = {kFoldedPart};
  if (!options_.selection.admits_comm(named.names.front())) {
    folded_filtered_ += named.weight;
    return;
  }
  builder_.build(named.names);
  const Admitted line{.stack = builder_.stack(), .weight = named.weight, .flaws = builder_.flaws()};
  choose_by_names(folded_, line, builder_.matches());
}

void Aggregator::note_time(const Sample& sample) {
  const TimeSelection& times = options_.selection.times;
  if (!sample.time) {
    if (!times.is_empty()) throw_needs_time("--time", sample.count.has_value());
    return;
  }
  const Window merged = sample.window.value_or(Window());
  const u64 window_length = (merged.end_ms - merged.start_ms) * kNanosecondsPerMillisecond;
  if (options_.time_step != 0 && options_.time_step < window_length) {
    throw UsageError("the input is merged by windows of {}, so nothing shorter can be told apart",
                     amount(Weight(window_length), Unit::kNanoseconds));
  }
  const TimeRange own{*sample.time, end_of(*sample.time, sample.duration())};
  if (!span_) {
    span_ = own;
    start_ = own.first;
    // A wait is written when it is over, so a later one may turn out to have begun first.
    const bool has_waits =
        sample.state || (recording_ != nullptr && recording_->attr_of(kOffCpuEvent) != nullptr);
    holds_for_times_ =
        times.needs_end() || (has_waits && (times.needs_start() || options_.needs_start));
  }
  span_ = {std::min(span_->first, own.first), std::max(span_->last, own.last)};
  if (!std::exchange(recording_has_times_, true) && !times.is_empty()) {
    windows_ =
        times.windows({start_, start_}, recording_ != nullptr ? recording_->origin() : Origin());
  }
}

void Aggregator::submit(Profile& profile, std::string_view event, Admitted& sample,
                        bool is_chosen) {
  if (profile.parts.empty()) {
    profile.parts = {++last_part_};
    const EventAttr* attr = recording_ != nullptr ? recording_->attr_of(event) : nullptr;
    profile.unit = options_.weighting == Weighting::kSamples
                       ? Unit::kSamples
                       : unit_of_periods(event, attr != nullptr ? attr->unit : "");
  }
  profile.samples += sample.count;
  if (!is_chosen) {
    profile.filtered += sample.count;
    return;
  }
  sample.part = profile.parts.front();
  sample.stack = builder_.stack();
  sample.flaws = builder_.flaws();
  if (holds_for_times_) return held_.add(sample, builder_.matches(), true);
  choose_by_time(profile, sample, builder_.matches());
}

void Aggregator::choose_by_time(Profile& profile, const Admitted& sample,
                                std::span<const u32> matches) {
  if (options_.selection.times.is_empty()) return choose_by_names(profile, sample, matches);
  bool is_first = true;
  for (const TimeSelection::Window& window : windows_) {
    const u64 from = std::max(*sample.time, window.first);
    const u64 to = std::min(end_of(*sample.time, sample.duration), window.last);
    if (sample.duration == 0 ? !window.holds(*sample.time) : from >= to) continue;
    choose_by_names(profile, sample.duration == 0 ? sample : sample.piece(from, to, is_first),
                    matches);
    is_first = false;
    any_in_windows_ = true;
  }
  if (is_first) profile.filtered += sample.count;
}

void Aggregator::choose_by_names(Profile& profile, const Admitted& sample,
                                 std::span<const u32> matches) {
  if (!matches.empty() && !is_replaying_ && !names_.is_settled()) {
    held_.add(sample, matches, options_.observer != nullptr);
  } else if (names_.is_empty() || names_.admits(matches)) {
    admit(profile, sample);
  } else if (sample.part == kFoldedPart) {
    folded_filtered_ += sample.weight;
  } else {
    profile.filtered += sample.count;
  }
}

void Aggregator::admit(Profile& profile, const Admitted& sample) {
  profile.stacks.add(sample.stack, sample.weight, sample.count);
  if ((sample.flaws & Admitted::kCut) != 0) profile.cut += sample.weight;
  if ((sample.flaws & Admitted::kGapped) != 0) profile.gapped += sample.weight;
  if ((sample.flaws & Admitted::kUnnamed) != 0) profile.unnamed += sample.weight;
  if (!options_.observer) return;
  Admitted observed = sample;
  observed.start = start_;
  options_.observer(observed);
}

// This adds the profile's held samples, and what is known of the whole input.
void Aggregator::complete(Profile& profile) {
  if (holds_for_times_) {
    start_ = span_->first;
    windows_ = options_.selection.times.windows(*span_, origins_.empty() ? Origin() : origins_[0]);
  }
  is_replaying_ = true;
  held_.replay(profile.parts, [&](const Admitted& sample, std::span<const u32> matches) {
    holds_for_times_ ? choose_by_time(profile, sample, matches)
                     : choose_by_names(profile, sample, matches);
  });
  is_replaying_ = false;
  describe_input(profile);
}

void Aggregator::describe_input(Profile& profile) const {
  profile.losses = losses_;
  if (recording_ != nullptr) profile.losses += recording_->losses();
  profile.samples_of_all_events = samples_read_;
  profile.origins = origins_;
  if (recording_ != nullptr) profile.origins.push_back(recording_->origin());
  profile.span = span_;
}

Profile Aggregator::take_one(std::string_view event) {
  Profile profile = events_.take_one(event, log_);
  profile.merge(std::exchange(folded_, {}));
  complete(profile);
  report(profile.samples, profile.filtered);
  return profile;
}

std::vector<Profile> Aggregator::take_all() {
  const std::vector<std::string> parts_of_wall = events_.parts_of_wall_time();
  std::vector<Profile> profiles = events_.take_all();
  if (!folded_.parts.empty() || profiles.empty()) profiles.push_back(std::exchange(folded_, {}));
  u64 samples = 0;
  u64 filtered = 0;
  for (Profile& profile : profiles) {
    complete(profile);
    samples += profile.samples;
    filtered += profile.filtered;
  }
  report(samples, filtered);
  if (parts_of_wall.empty()) return profiles;

  Profile wall;
  wall.event = kWallEvent;
  for (const Profile& profile : profiles) {
    if (std::ranges::count(parts_of_wall, profile.event) != 0) wall.add(profile);
  }
  describe_input(wall);
  profiles.insert(profiles.begin(), std::move(wall));
  return profiles;
}

Profile Aggregator::take_so_far(std::string_view event) {
  Profile profile = events_.take_one(event, Log(log_.tool(), -1));
  events_.take_all();
  complete(profile);
  held_ = {};
  return profile;
}

void Aggregator::report(u64 samples, u64 filtered) const {
  if (options_.data && samples != 0 && !saw_data_) {
    throw Error("--data needs the types that ptype adds: psym | ptype --json | pfold --data");
  }
  names_.report(log_);
  if (losses_.samples != 0) log_.say("{} samples were lost while recording", losses_.samples);
  Losses others = losses_;
  others.samples = others.damaged_places = 0;
  for (const std::string& phrase : describe(others, samples)) log_.say("{}", phrase);
  if (filtered != 0) log_.say("filtered out {} of {} samples", filtered, samples);
  if (span_ && !options_.selection.times.is_empty() && filtered == samples && samples != 0) {
    log_.say("{}; the recording covers {}",
             any_in_windows_ ? "no sample is left" : "nothing lies in that span of time",
             describe(*span_, origins_.empty() ? Origin() : origins_[0]));
  }
  if (!folded_filtered_.is_zero())
    log_.say("filtered out folded stacks that weigh {}", folded_filtered_.text());
  if (samples == 0 && !saw_folded_) log_.say("no samples in the input");
}

}  // namespace perfpipe::profile
