// A view describes its table with these, and a Printer lays it out.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "profile/profile.h"

namespace perfpipe::tables {

// A cell that is given this much room is not shortened.
inline constexpr size_t kAnyRoom = ~size_t{0};

struct Column {
  enum Kind : u8 {
    kNumber,  // aligned to the right
    kText,
    kName,  // shortened to fit a terminal
  };

  std::string heading;
  Kind kind;
  std::function<std::string(size_t row, size_t room)> text;
  // In a pipe such a column comes last, and a narrow terminal does without it.
  bool is_extra = false;
  size_t least_width = 0;
  size_t fair_width = 24;  // a name gets this much before any extra column is shown
};

// These are members of a JSON object, each after a comma.
class JsonMembers {
 public:
  void add_text(std::string_view name, std::string_view text);
  void add_json(std::string_view name, std::string_view json);
  void add_count(std::string_view name, u64 count) { add_json(name, std::to_string(count)); }
  void add_percent(std::string_view name, double percent);
  // The times are nanoseconds from the start, and become the seconds `from` and `to`.
  void add_span(u64 from, u64 to);
  // This adds both NAME and NAME_percent.
  void add_share(std::string_view name, profile::Weight part, profile::Weight whole);

  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

enum class Heat : u8 { kPlain, kGreen, kRed };

struct Table {
  std::string_view view;
  std::vector<std::string> head = {};  // lines that say what was added up
  JsonMembers common = {};             // the same, for each row of JSON
  std::vector<Column> columns = {};
  size_t rows = 0;
  std::function<Heat(size_t row)> heat = {};
  std::function<void(size_t row, JsonMembers&)> json = {};
  std::vector<std::string> foot = {};  // lines that say what the rows do not

  // This adds to `head` and `common` what a profile holds, and what is missing from it. `side` is
  // for a table of two profiles.
  void describe(const profile::Profile& profile, profile::Weight whole, std::string_view side = {});
  void add_percent_column(std::string heading, std::function<double(size_t row)> percent);
  // These are the weight in its unit, and the number of samples if that says more.
  void add_amount_columns(profile::Unit unit,
                          const std::function<profile::Weight(size_t row)>& weight,
                          const std::function<u64(size_t row)>& samples);
};

// These are what --percent-limit and --limit say.
struct Limits {
  std::optional<double> percent;
  std::optional<size_t> rows;

  bool is_given() const { return percent || rows; }
};

// As in perf, a share is red from 5% on, and green from 0.5%.
Heat heat_of(double percent);
// Those who want little get it all, and the others get equal parts of the rest.
std::vector<size_t> share_out(const std::vector<size_t>& wants, size_t room);

}  // namespace perfpipe::tables
