#pragma once

#include <set>

#include "profile/aggregator.h"
#include "views/annotate/locator.h"
#include "views/annotate/members.h"

namespace perfpipe::annotate {

// The collector adds up stacks of places, and notes what else a listing needs from the samples.
class Collector final : public Sink {
 public:
  Collector(profile::AggregatorOptions options, const objects::SearchPaths& paths, const Log& log);

  void on_begin(const Recording& recording) override;
  void on_record(const Record& record) override { aggregator_.on_record(record); }
  void on_sample(Sample& sample) override;
  void on_end() override;

  // This ends the work. The labels of the stacks are numbers of the locator's places.
  profile::Profile take(std::string_view event);

  Locator& locator() { return locator_; }
  Members& members() { return members_; }
  bool was_recorded_with_data() const { return has_data_; }
  // Such an event's samples land on the instruction after the one that took the time.
  bool blames_late(const std::string& event) const { return late_events_.contains(event); }

 private:
  void note_event(const Sample& sample);

  objects::Finder finder_;
  Locator locator_;
  Members members_;
  profile::Aggregator aggregator_;
  const Recording* recording_ = nullptr;
  std::string last_event_;
  std::set<std::string> late_events_;
  bool has_data_ = false;
};

}  // namespace perfpipe::annotate
