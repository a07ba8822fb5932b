#pragma once

#include <optional>
#include <string>

#include "cli/sample_options.h"
#include "views/tables/top_table.h"

namespace perfpipe::cli {

// A request holds pfold's options, and checks that they make sense together.
class FoldRequest {
 public:
  enum class View : u8 { kFolded, kTop, kPprof };

  explicit FoldRequest(Options& options);

  // This throws UsageError for options that contradict each other.
  View view() const;
  profile::AggregatorOptions aggregator_options() const;
  const std::string& event() const { return samples_.event(); }
  bool annotate() const { return annotate_; }
  tables::SortKeys sort_keys() const { return sort_.value_or(tables::SortKeys("sym")); }

  const SampleOptions& samples();

 private:
  bool sorts_by_dso_or_line() const;

  SampleOptions samples_;
  std::optional<tables::SortKeys> sort_;
  bool annotate_ = false;
  bool top_ = false;
  bool pprof_ = false;
};

}  // namespace perfpipe::cli
