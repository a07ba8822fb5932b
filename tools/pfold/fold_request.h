#pragma once

#include <optional>
#include <string>

#include "cli/options.h"
#include "profile/aggregator.h"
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
  const std::string& event() const { return event_; }
  bool annotate() const { return annotate_; }
  tables::SortKeys sort_keys() const { return sort_.value_or(tables::SortKeys("sym")); }

  // This throws UsageError if an option needs more than the folded text in `input` can say.
  void check_folded_input(const std::string& input) const;

 private:
  void add_selection_options(Options& options);
  bool sorts_by_dso_or_line() const;

  profile::Selection selection_;
  std::string event_;
  std::optional<profile::Weighting> weighting_;
  std::optional<tables::SortKeys> sort_;
  bool no_comm_ = false;
  bool annotate_ = false;
  bool data_ = false;
  bool top_ = false;
  bool pprof_ = false;
};

}  // namespace perfpipe::cli
