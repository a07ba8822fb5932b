#pragma once

#include "base/log.h"
#include "profile/aggregator.h"
#include "views/flame/functions.h"
#include "views/flame/heading.h"
#include "views/flame/layout.h"
#include "views/flame/palette.h"
#include "views/flame/timeline.h"

namespace perfpipe::flame {

// This is all that one file shows. Its parts refer to those above them.
struct Graph {
  // `before` is null unless two profiles are compared. Both must have some weight.
  Graph(Frames& frames, const profile::Profile& after, const profile::Profile* before,
        TimelineBuilder& times, Options chosen, const Log& log);
  Graph(const Graph&) = delete;

  Options options;
  Stacks stacks;
  std::optional<Timeline> timeline;
  LabelTable labels;
  Layout layout;
  Palette palette;
  Wording wording;
  Heading heading;
  std::vector<FunctionWeights> functions;
  bool knows_noise = false;
};

// The builder takes samples and folded lines through its aggregators, and makes a graph of them.
class GraphBuilder {
 public:
  // A comparison has no time axis, so there is no need to keep times for one.
  GraphBuilder(const profile::AggregatorOptions& choice, bool keeps_times, const Log& log);

  profile::Aggregator& after() { return after_; }
  // Asking for this makes the graph a comparison.
  profile::Aggregator& before();

  // The graph lasts no longer than the builder. This throws Error if there is nothing to draw.
  Graph take(std::string_view event, const Options& options);

 private:
  const Log& log_;
  Frames frames_;
  TimelineBuilder times_;
  profile::Aggregator before_;
  profile::Aggregator after_;
  bool compares_ = false;
};

}  // namespace perfpipe::flame
