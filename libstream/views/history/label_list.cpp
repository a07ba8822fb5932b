#include "views/history/label_list.h"

#include <set>

#include "base/text.h"

namespace perfpipe::history {

void LabelList::add(const std::string& label, u64 windows, Window span) {
  if (label.find('=') + 1 == label.size()) return;
  Row& row = rows_[label];
  row.windows += windows;
  row.span = {std::min(row.span.start_ms, span.start_ms), std::max(row.span.end_ms, span.end_ms)};
}

void LabelList::add(const Entry& entry, const Query& query) {
  std::set<std::string> labels;
  for (const Series& series : entry.series) {
    if (!query.admits(series.source)) continue;
    for (const auto& [key, value] : kSourceLabels)
      labels.insert(fmt::format("{}={}", key, series.source.*value));
  }
  if (labels.empty() && query.chooses_sources()) return;
  for (const auto& [key, value] : entry.labels) labels.insert(fmt::format("{}={}", key, value));
  for (const std::string& label : labels) add(label, 1, entry.window);
}

void LabelList::write(io::Output& output) const {
  constexpr std::string_view kRow = "{:<20}  {:<20}  {:>8}  {}\n";
  output.print(kRow, "From", "Until", "Windows", "Label");
  for (const auto& [label, row] : rows_) {
    output.print(kRow, utc_text(row.span.start_ms), utc_text(row.span.end_ms), row.windows,
                 printable(label));
  }
}

}  // namespace perfpipe::history
