#pragma once

#include <string>
#include <vector>

#include "base/log.h"
#include "event/sink.h"
#include "profile/events.h"
#include "profile/held_samples.h"
#include "profile/selection.h"
#include "profile/stack_builder.h"

namespace perfpipe::profile {

enum class Weighting : u8 { kPeriod, kSamples };

struct AggregatorOptions : StackShape {
  Selection selection;
  Weighting weighting = Weighting::kPeriod;
  std::function<void(Sample&)> rewrite;  // may give a sample another stack before it is labelled
  Observer observer;                     // sees all that is added
  bool needs_start = false;              // the observer relies on Admitted::start
  u64 time_step = 0;                     // if not 0, the view tells apart times that are this close
};

// The aggregator chooses samples, and adds up their stacks by the labels that a view gives their
// frames.
class Aggregator : public Sink {
 public:
  Aggregator(AggregatorOptions options, Labels& labels, const Log& log);
  Aggregator(const Aggregator&) = delete;

  void on_begin(const Recording& recording) override;
  void on_end() override;
  void on_record(const Record& record) override;
  void on_sample(Sample& sample) override;
  void add(const NamedStack& named);
  // Folded input has no recording to tell of its losses.
  void add_losses(const Losses& losses) { losses_ += losses; }

  // Call this on each of two inputs that will be compared, after both are read.
  void agree_with(const Aggregator& other) { names_.agree_with(other.names_); }

  // Either of these ends the work, and logs what the result leaves out. Events picks the profiles.
  Profile take_one(std::string_view event);
  // Wall time comes first, and then its parts again.
  std::vector<Profile> take_all();
  // This takes what has come since the last call, in silence, and the work goes on.
  Profile take_so_far(std::string_view event);
  // After the last of those calls, this logs what they left out, given their sums.
  void report(u64 samples, u64 filtered) const;

 private:
  static constexpr u32 kFoldedPart = 0;

  void note_time(const Sample& sample);
  void submit(Profile& profile, std::string_view event, Admitted& sample, bool is_chosen);
  void choose_by_time(Profile& profile, const Admitted& sample, std::span<const u32> matches);
  void choose_by_names(Profile& profile, const Admitted& sample, std::span<const u32> matches);
  void admit(Profile& profile, const Admitted& sample);
  void complete(Profile& profile);
  void describe_input(Profile& profile) const;

  AggregatorOptions options_;
  Labels& labels_;
  const Log& log_;
  NameFilter names_;
  StackBuilder builder_;
  bool chooses_threads_;

  const Recording* recording_ = nullptr;
  bool recording_has_times_ = false;
  std::vector<TimeSelection::Window> windows_;
  std::optional<TimeRange> span_;
  u64 start_ = 0;
  bool any_in_windows_ = false;

  // Samples are held while it is open what time is +0 or 100%, or what a pattern selects.
  HeldSamples held_;
  bool holds_for_times_ = false;
  bool is_replaying_ = false;

  Events events_;
  u32 last_part_ = kFoldedPart;
  Profile folded_;
  Weight folded_filtered_;
  Losses losses_;
  std::vector<Origin> origins_;
  u64 samples_read_ = 0;
  bool saw_folded_ = false;
  bool saw_data_ = false;
};

}  // namespace perfpipe::profile
