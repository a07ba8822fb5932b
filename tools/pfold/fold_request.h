#pragma once

#include <optional>
#include <string>

#include "cli/sample_options.h"
#include "views/tables/diff_table.h"
#include "views/tables/tree_table.h"

namespace perfpipe::cli {

// A request holds pfold's options, and checks that they make sense together.
class FoldRequest {
 public:
  enum class View : u8 { kFolded, kPprof, kTop, kTree, kDiff, kIntervals, kLive };

  explicit FoldRequest(Options& options);
  // Call this after parsing. It throws UsageError for options that contradict each other.
  void settle();

  View view() const { return view_; }
  const SampleOptions& samples() const { return *samples_; }
  // These are for the views of whole stacks.
  profile::AggregatorOptions aggregator_options() const;
  profile::AggregatorOptions aggregator_options(const tables::RowLabels& labels) const;

  bool annotate = false;
  bool json = false;
  tables::SortKeys keys{"sym"};
  tables::TableOptions table;
  tables::TreeRequest tree;
  tables::DiffOptions diff;
  u64 length = 0;  // of an interval or a stretch, in nanoseconds

 private:
  void add_views(Options& options);
  void add_table_options(Options& options);
  void add_habits_from_perf(Options& options);
  void choose(View view, std::string_view option);
  void check_keys();

  std::optional<SampleOptions> samples_;
  View view_ = View::kFolded;
  std::string_view view_option_;
  std::string_view table_option_;  // the last one given that only a table takes
};

}  // namespace perfpipe::cli
