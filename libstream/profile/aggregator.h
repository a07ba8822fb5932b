#pragma once

#include <string>
#include <vector>

#include "base/log.h"
#include "event/sink.h"
#include "profile/events.h"
#include "profile/labels.h"
#include "profile/selection.h"

namespace perfpipe::profile {

enum class Weighting : u8 { kPeriod, kSamples };

struct AggregatorOptions {
  Selection selection;
  Weighting weighting = Weighting::kPeriod;
  bool keep_comm = true;        // each stack starts with a comm's label
  bool folded_has_comm = true;  // the first name of a folded line is a comm rather than a frame
  bool data = false;            // the type and member that ptype found go on top
};

// The aggregator adds up stacks by the labels that a view gives their frames. A frame is labelled
// once, so a sample costs an array look-up for each frame and one hash of the result.
class Aggregator : public Sink {
 public:
  Aggregator(AggregatorOptions options, Labels& labels, const Log& log)
      : options_(std::move(options)), labels_(labels), log_(log) {}

  void on_begin(const Recording& recording) override { current_.emplace(recording); }
  void on_end() override;
  void on_record(const Record& record) override;
  void on_sample(Sample& sample) override;
  void add(const NamedStack& named);

  // Either of these ends the work, and logs what the result leaves out. Events picks the profiles.
  Profile take_one(std::string_view event);
  std::vector<Profile> take_all();

 private:
  static constexpr u32 kUnseen = ~u32{0};

  struct Labelled {
    u32 label = kUnseen;
    u8 matches = 0;
  };
  struct PerRecording {
    explicit PerRecording(const Recording& recording) : recording(recording) {}

    const Recording& recording;
    std::vector<Labelled> frames;  // by Frame::id
  };

  void start_stack(std::string_view comm);
  void push(Labelled known);
  void push_frames(std::span<const StackEntry> innermost_first);
  void push_data(const Value& data);
  Labelled label_frame(const Frame& frame);
  Labelled label_name(std::string_view name);
  Labelled label_comm(std::string_view comm);
  void report(u64 samples, u64 filtered) const;

  AggregatorOptions options_;
  Labels& labels_;
  const Log& log_;

  std::optional<PerRecording> current_;
  StringMap<Labelled> names_;
  StringMap<Labelled> comms_;
  std::vector<u32> stack_;  // the one being built
  u8 matches_ = 0;          // on it

  Events events_;
  StackTable folded_;
  Weight folded_filtered_;
  u64 lost_ = 0;
  bool saw_data_ = false;
};

}  // namespace perfpipe::profile
