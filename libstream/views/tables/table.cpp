#include "views/tables/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/text.h"
#include "formats/ndjson/json_text.h"
#include "profile/wording.h"

namespace perfpipe::tables {

using profile::Unit;
using profile::Weight;

void JsonMembers::add_json(std::string_view name, std::string_view json) {
  text_.append(",\"").append(name).append("\":").append(json);
}

void JsonMembers::add_text(std::string_view name, std::string_view text) {
  add_json(name, "");
  ndjson::append_string(text_, text);
}

void JsonMembers::add_percent(std::string_view name, double percent) {
  add_json(name, fmt::format("{:.4f}", percent));
}

void JsonMembers::add_span(u64 from, u64 to) {
  add_json("from", profile::seconds_text(from));
  add_json("to", profile::seconds_text(to));
}

void JsonMembers::add_share(std::string_view name, Weight part, Weight whole) {
  add_json(name, part.text());
  add_percent(std::string(name) + "_percent", part.percent_of(whole));
}

void Table::describe(const profile::Profile& profile, Weight whole, std::string_view side) {
  const std::string prefix = side.empty() ? "" : std::string(side) + '_';
  if (!profile.event.empty()) common.add_text(prefix + "event", profile.event);
  common.add_text(prefix + "weight_unit", name_of(profile.unit));

  std::vector<std::string> phrases = shortfalls(profile);
  if (!phrases.empty()) {
    std::string list;
    for (const std::string& phrase : phrases)
      ndjson::append_string(list += list.empty() ? '[' : ',', phrase);
    common.add_json(prefix + "shortfalls", list + ']');
  }
  if (!profile.event.empty()) {
    const std::string weight = " (" + amount(whole, profile.unit) + ')';
    phrases.insert(
        phrases.begin(),
        fmt::format("Samples: {} of {}{}", profile.samples - profile.filtered,
                    printable(profile.event), profile.unit == Unit::kSamples ? "" : weight));
  } else if (!side.empty()) {
    phrases.insert(phrases.begin(), "Weight: " + amount(whole, profile.unit));
  }
  if (phrases.empty()) return;
  head.push_back(fmt::format("{}{}{}", side, side.empty() ? "" : ": ", fmt::join(phrases, "; ")));
}

void Table::add_percent_column(std::string heading, std::function<double(size_t)> percent) {
  const auto text = [percent = std::move(percent)](size_t row, size_t) {
    const double value = percent(row);
    // Most rows of a long table are too small to show, and formatting them would be most of its
    // cost.
    return value < 0.004 ? "0.00%" : fmt::format("{:.2f}%", value);
  };
  columns.push_back(
      {std::move(heading), Column::kNumber, text, false, std::string_view("100.00%").size()});
}

void Table::add_amount_columns(Unit unit, const std::function<Weight(size_t)>& weight,
                               const std::function<u64(size_t)>& samples) {
  columns.push_back({unit == Unit::kSamples ? "Samples" : "Weight", Column::kNumber,
                     [=](size_t row, size_t) { return amount(weight(row), unit); }, true});
  if (unit == Unit::kSamples || unit == Unit::kUnknown) return;
  columns.push_back({"Samples", Column::kNumber,
                     [=](size_t row, size_t) { return with_commas(Weight(samples(row))); }, true});
}

Heat heat_of(double percent) {
  return percent >= 5 ? Heat::kRed : percent >= 0.5 ? Heat::kGreen : Heat::kPlain;
}

std::vector<size_t> share_out(const std::vector<size_t>& wants, size_t room) {
  std::vector<size_t> by_want(wants.size());
  std::iota(by_want.begin(), by_want.end(), 0);
  std::ranges::stable_sort(by_want, {}, [&](size_t index) { return wants[index]; });
  std::vector<size_t> parts(wants.size());
  size_t waiting = wants.size();
  for (const size_t index : by_want) {
    parts[index] = std::min(wants[index], room / waiting--);
    room -= parts[index];
  }
  return parts;
}

}  // namespace perfpipe::tables
