#include "profile/aggregator.h"

#include "base/error.h"
#include "event/recording.h"
#include "profile/names.h"

namespace perfpipe::profile {
namespace {

// A period is what the kernel aimed for. Where the counter was read, it says what happened.
u64 delta_of_sampled_event(const Sample& sample) {
  for (const Counter& counter : sample.counters) {
    if (counter.event == sample.event) return counter.delta;
  }
  return sample.period;
}

}  // namespace

void Aggregator::on_record(const Record& record) {
  if (const auto* attr = record.as<EventAttr>()) events_.declare(attr->event);
  labels_.note(record);
}

void Aggregator::on_end() {
  events_.end_recording();
  lost_ += current_->recording.losses().samples;
  current_.reset();
}

void Aggregator::on_sample(Sample& sample) {
  bool admitted = options_.selection.admits(sample);
  if (options_.data) saw_data_ |= !sample.details["data"].is_null();
  if (admitted) {
    start_stack(sample.comm.value_or(kUnknown));
    if (sample.truncated) push(label_name(kTruncated));
    if (sample.stack.empty()) push(label_name(kUnknown));
    push_frames(sample.stack);
    if (sample.state) push(label_name(sample.state == WaitState::kBlocked ? kBlocked : kRunnable));
    if (options_.data) push_data(sample.details["data"]);
    admitted = options_.selection.admits_stack(matches_);
  }

  const u64 count = sample.count.value_or(1);
  const bool by_period = options_.weighting == Weighting::kPeriod;
  const auto tally = [&](Profile& profile) {
    profile.samples += count;
    if (!admitted) profile.filtered += count;
    return admitted;
  };
  if (Profile& own = events_.sampled(sample.event); tally(own)) {
    own.stacks.add(stack_, Weight(by_period ? delta_of_sampled_event(sample) : count));
  }
  for (const Counter& counter : sample.counters) {
    if (counter.event == sample.event) continue;
    const Weight weight(by_period ? counter.delta : count);
    if (Profile& member = events_.read(counter.event); tally(member) && !weight.is_zero()) {
      member.stacks.add(stack_, weight);
    }
  }
}

void Aggregator::add(const NamedStack& named) {
  start_stack(options_.folded_has_comm ? named.names.front() : "");
  for (const std::string_view name : named.names.subspan(options_.folded_has_comm ? 1 : 0)) {
    push(label_name(name));
  }
  if (stack_.empty()) push(label_name(kUnknown));

  const Selection& selection = options_.selection;
  if (selection.admits_comm(named.names.front()) && selection.admits_stack(matches_)) {
    folded_.add(stack_, named.weight);
  } else {
    folded_filtered_ += named.weight;
  }
}

void Aggregator::start_stack(std::string_view comm) {
  const Labelled known = label_comm(comm);
  stack_.clear();
  if (options_.keep_comm) stack_.push_back(known.label);
  matches_ = known.matches;
}

void Aggregator::push(Labelled known) {
  stack_.push_back(known.label);
  matches_ |= known.matches;
}

void Aggregator::push_frames(std::span<const StackEntry> innermost_first) {
  for (auto entry = innermost_first.rbegin(); entry != innermost_first.rend(); ++entry) {
    if (entry->frame->gap) push(label_name(kGap));
    push(label_frame(*entry->frame));
  }
}

void Aggregator::push_data(const Value& data) {
  for (const std::string_view name : {data["type"].text(), data["field"].text()}) {
    if (!name.empty()) push(label_name(name));
  }
}

inline Aggregator::Labelled Aggregator::label_frame(const Frame& frame) {
  std::vector<Labelled>& frames = current_->frames;
  if (frame.id >= frames.size()) frames.resize(frame.id + 1);
  Labelled& known = frames[frame.id];
  if (known.label == kUnseen) [[unlikely]] {
    known = {labels_.of_frame(frame), options_.selection.matches_of(frame_name(frame))};
  }
  return known;
}

Aggregator::Labelled Aggregator::label_name(std::string_view name) {
  if (const auto known = names_.find(name); known != names_.end()) return known->second;
  const u8 matches = options_.selection.matches_of(MarkedName::parse(name).name);
  return names_[std::string(name)] = {labels_.of_name(name), matches};
}

Aggregator::Labelled Aggregator::label_comm(std::string_view comm) {
  if (const auto known = comms_.find(comm); known != comms_.end()) return known->second;
  const u8 matches = comm.empty() ? 0 : options_.selection.matches_of(comm);
  return comms_[std::string(comm)] = {labels_.of_comm(comm), matches};
}

Profile Aggregator::take_one(std::string_view event) {
  Profile profile = events_.take_one(event, log_);
  report(profile.samples, profile.filtered);
  profile.stacks.merge(std::move(folded_));
  return profile;
}

std::vector<Profile> Aggregator::take_all() {
  std::vector<Profile> profiles = events_.take_all();
  u64 samples = 0;
  u64 filtered = 0;
  for (const Profile& profile : profiles) {
    samples += profile.samples;
    filtered += profile.filtered;
  }
  report(samples, filtered);
  if (folded_.size() != 0 || profiles.empty()) profiles.emplace_back().stacks = std::move(folded_);
  return profiles;
}

void Aggregator::report(u64 samples, u64 filtered) const {
  if (options_.data && samples != 0 && !saw_data_) {
    throw Error("--data needs the types that ptype adds: psym | ptype --json | pfold --data");
  }
  if (lost_ != 0) log_.say("{} samples were lost while recording", lost_);
  if (filtered != 0) log_.say("filtered out {} of {} samples", filtered, samples);
  if (!folded_filtered_.is_zero()) {
    log_.say("filtered out folded stacks that weigh {}", folded_filtered_.text());
  } else if (samples == 0 && folded_.size() == 0) {
    log_.say("no samples in the input");
  }
}

}  // namespace perfpipe::profile
