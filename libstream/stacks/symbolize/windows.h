#pragma once

#include <map>

#include "event/recording.h"
#include "stacks/symbolize/merge.h"

namespace perfpipe::symbolize {

// This stage merges each window of the wall clock by itself. It passes on a window's sums, and then
// its end, once the stream's time has gone past it or the stream has been silent for that long.
class Windows final : public Stage {
 public:
  // Earlier stages hold some samples back for a moment, so a window stays open this much longer.
  static constexpr u64 kGraceInMilliseconds = 2000;

  Windows(const Recording& recording, u64 length_ms, Sink& next)
      : Stage(next), recording_(recording), length_ms_(length_ms) {}

  void on_record(const Record& record) override;
  void on_sample(Sample& sample) override;
  void on_pause() override;
  void on_end() override;

 private:
  // An open window gives its name to the sums that leave its Merge.
  struct Open final : Sink {
    Open(Window window, u64 time, Sink& next) : end{window, {}}, time(time), next(next) {}
    void on_sample(Sample& sum) override;

    WindowEnd end;
    u64 time;  // of its start, on the recording's clock
    Sink& next;
    Merge merge{*this};
  };

  u64 wall_time(std::optional<u64> time) const;
  Open& window_at(u64 wall);
  void advance_to(u64 wall);
  void close_before(u64 wall);
  void close_oldest();
  void charge_losses(u64 wall);

  const Recording& recording_;
  u64 length_ms_;
  std::map<u64, Open> open_;  // by start
  u64 latest_ = 0;            // the wall time of the latest event
  u64 next_start_ms_ = 0;     // of the first window that has never been open
  u64 closed_until_ms_ = 0;
  u64 late_count_ = 0;
  std::optional<u64> silent_since_;
  Losses charged_;
};

}  // namespace perfpipe::symbolize
