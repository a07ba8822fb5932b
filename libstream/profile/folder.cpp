#include "profile/folder.h"

#include "base/error.h"
#include "event/recording.h"
#include "profile/names.h"

namespace perfpipe::profile {
namespace {

// A period is what the kernel aimed for. Where the counter was read, it says what happened.
u64 growth_of_sampled_event(const Sample& sample) {
  for (const Counter& counter : sample.counters) {
    if (counter.event == sample.event) return counter.delta;
  }
  return sample.period;
}

}  // namespace

void Folder::on_record(const Record& record) {
  if (const auto* attr = record.as<EventAttr>()) events_.declare(attr->event);
  labels_.note(record);
}

void Folder::on_end() {
  events_.end_recording();
  lost_ += recording_->lost_samples();
  frames_.clear();
}

void Folder::on_sample(Sample& sample) {
  bool admitted = options_.selection.admits(sample);
  if (options_.data) saw_data_ |= !sample.details["data"].is_null();
  if (admitted) {
    start_stack(sample.comm.value_or(kUnknown));
    if (sample.truncated) push(know_name(kTruncated));
    if (sample.stack.empty()) push(know_name(kUnknown));
    push_frames(sample.stack);
    if (options_.data) push_data(sample.details["data"]);
    admitted = options_.selection.admits_stack(verdicts_);
  }

  const u64 count = sample.count.value_or(1);
  const bool by_period = options_.weighting == Weighting::kPeriod;
  const auto tally = [&](Profile& profile) {
    profile.samples += count;
    if (!admitted) profile.filtered += count;
    return admitted;
  };
  if (Profile& own = events_.sampled(sample.event); tally(own)) {
    own.stacks.add(stack_, Weight(by_period ? growth_of_sampled_event(sample) : count));
  }
  for (const Counter& counter : sample.counters) {
    if (counter.event == sample.event) continue;
    const Weight weight(by_period ? counter.delta : count);
    if (Profile& member = events_.read(counter.event); tally(member) && !weight.is_zero()) {
      member.stacks.add(stack_, weight);
    }
  }
}

void Folder::on_folded(const folded::FoldedLine& line) {
  start_stack(options_.folded_has_comm ? line.names.front() : "");
  for (const std::string_view name : line.names.subspan(options_.folded_has_comm ? 1 : 0)) {
    push(know_name(name));
  }
  if (stack_.empty()) push(know_name(kUnknown));

  const Selection& selection = options_.selection;
  if (selection.admits_comm(line.names.front()) && selection.admits_stack(verdicts_)) {
    folded_.add(stack_, line.weight);
  } else {
    folded_filtered_ += line.weight;
  }
}

void Folder::start_stack(std::string_view comm) {
  const Known known = know_comm(comm);
  stack_.clear();
  if (options_.keep_comm) stack_.push_back(known.label);
  verdicts_ = known.verdicts;
}

void Folder::push(Known known) {
  stack_.push_back(known.label);
  verdicts_ |= known.verdicts;
}

void Folder::push_frames(std::span<const StackEntry> innermost_first) {
  stack_.resize(stack_.size() + innermost_first.size());
  auto label = stack_.rbegin();
  u8 verdicts = 0;
  for (const StackEntry& entry : innermost_first) {
    const Known known = know_frame(*entry.frame);
    *label++ = known.label;
    verdicts |= known.verdicts;
  }
  verdicts_ |= verdicts;
}

void Folder::push_data(const Value& data) {
  for (const std::string_view name : {data["type"].text(), data["field"].text()}) {
    if (!name.empty()) push(know_name(name));
  }
}

inline Folder::Known Folder::know_frame(const Frame& frame) {
  if (frame.id >= frames_.size()) frames_.resize(frame.id + 1);
  Known& known = frames_[frame.id];
  if (known.label == kUnseen) [[unlikely]] {
    known = {labels_.of_frame(frame), options_.selection.verdicts_on(frame_name(frame))};
  }
  return known;
}

Folder::Known Folder::know_name(std::string_view name) {
  const u32 id = names_.names.intern(name);
  if (id == names_.known.size()) {
    const u8 verdicts = options_.selection.verdicts_on(MarkedName::parse(name).name);
    names_.known.push_back({labels_.of_name(name), verdicts});
  }
  return names_.known[id];
}

Folder::Known Folder::know_comm(std::string_view comm) {
  const u32 id = comms_.names.intern(comm);
  if (id == comms_.known.size()) {
    const u8 verdicts = comm.empty() ? 0 : options_.selection.verdicts_on(comm);
    comms_.known.push_back({labels_.of_comm(comm), verdicts});
  }
  return comms_.known[id];
}

Profile Folder::take_one(std::string_view event) {
  Profile profile = events_.take_one(event, log_);
  report(profile.samples, profile.filtered);
  profile.stacks.absorb(std::move(folded_));
  return profile;
}

std::vector<Profile> Folder::take_all() {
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

void Folder::report(u64 samples, u64 filtered) const {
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
