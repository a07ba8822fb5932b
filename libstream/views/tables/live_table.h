#pragma once

#include "profile/aggregator.h"
#include "views/tables/top_table.h"

namespace perfpipe::tables {

// This stands before an aggregator, and prints the top table of one stretch of time after another.
// Stretches go by the samples' times, so a file gives the same tables as the pipe that it came
// from. Only when the input falls silent does the clock end one.
class LiveTable final : public Stage {
 public:
  LiveTable(profile::Aggregator& aggregator, std::string event, const RowLabels& labels, u64 length,
            TableOptions options, Printer& printer);

  void on_sample(Sample& sample) override;
  // This recurs while the input is silent, and so keeps the terminal up to date.
  void on_pause() override;
  // This prints the table of the whole run.
  void finish();

 private:
  void end_stretch();
  void take_stretch();
  void draw();

  profile::Aggregator& aggregator_;
  std::string event_;
  const RowLabels& labels_;
  u64 length_;
  TableOptions options_;
  Printer& printer_;

  std::optional<u64> start_;     // the time of the first sample
  u64 stretch_ = 0;              // the number of the open one
  u64 latest_ = 0;               // the latest time that a sample has told of, from the start
  bool has_samples_ = false;     // in the open stretch
  bool has_news_ = false;        // since the last pause
  std::optional<u64> deadline_;  // on the monotonic clock

  std::optional<TopTable> shown_;
  std::optional<u64> shown_stretch_;  // none after a silence
  TopTable whole_run_;
};

}  // namespace perfpipe::tables
