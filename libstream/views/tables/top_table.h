#pragma once

#include "views/tables/printer.h"
#include "views/tables/row_sums.h"

namespace perfpipe::tables {

// These are what perf's --no-children and --children ask for, and what we do without either.
enum class Ranking : u8 { kSelf, kSelfAlone, kTotal };

struct TableOptions {
  Limits limits;
  Ranking ranking = Ranking::kSelf;
};

// This view ranks functions, or whatever the keys say, by their share of a profile.
class TopTable {
 public:
  TopTable(const RowLabels& labels, TableOptions options) : labels_(labels), options_(options) {}

  void add(const profile::Profile& profile);
  // This has the event, samples and shortfalls of all that was added, and one stack of its weight.
  const profile::Profile& summary() const { return summary_; }
  // The head starts with `title`, and each row of JSON has `members`.
  void print(Printer& printer, std::string_view title = {}, JsonMembers members = {}) const;

 private:
  const RowLabels& labels_;
  TableOptions options_;
  RowSums sums_;
  profile::Profile summary_;
};

}  // namespace perfpipe::tables
