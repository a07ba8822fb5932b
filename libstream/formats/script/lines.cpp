#include "formats/script/lines.h"

#include <algorithm>

#include "base/text.h"

namespace perfpipe::script {
namespace {

constexpr size_t kAddressWidth = 16;
constexpr size_t kPeriodWidth = 10;
constexpr size_t kNone = std::string_view::npos;

bool take_suffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

// A word, with the spaces that align it.
struct Cell {
  std::string_view word;
  size_t width = 0;
};

Cell take_first_column(std::string_view& text) {
  const size_t start = std::min(text.find_first_not_of(' '), text.size());
  const size_t end = std::find(text.begin() + start, text.end(), ' ') - text.begin();
  const Cell column{text.substr(start, end - start), end};
  text.remove_prefix(end);
  return column;
}

Cell take_last_column(std::string_view& text) {
  text = text.substr(0, text.find_last_not_of(' ') + 1);
  const size_t size = text.size();
  const std::string_view word = text.substr(text.rfind(' ') + 1);
  text.remove_suffix(word.size());
  text = text.substr(0, text.find_last_not_of(' ') + 1);
  return {word, size - text.size()};
}

// Takes the last column if `accept` likes it.
bool take_last_if(std::string_view& text, auto accept) {
  std::string_view rest = text;
  if (!accept(take_last_column(rest))) return false;
  text = rest;
  return true;
}

bool is_made_of(std::string_view word, std::string_view letters) {
  return !word.empty() && word.find_first_not_of(letters) == kNone;
}

std::optional<u64> time_in(std::string_view word) {
  constexpr size_t kLeastDecimals = 3;
  constexpr size_t kDecimals = 9;
  if (!take_suffix(word, ":")) return std::nullopt;
  const auto seconds = parse_number<u64>(take_until(word, '.'));
  auto fraction = parse_number<u64>(word);
  if (!seconds || !fraction || word.size() < kLeastDecimals || word.size() > kDecimals) {
    return std::nullopt;
  }
  for (size_t digits = word.size(); digits < kDecimals; ++digits) *fraction *= 10;
  return *seconds * 1'000'000'000 + *fraction;
}

// An address is aligned in 16 places after a space. A data address is too, but comes before it.
std::optional<FrameLine> take_leaf(std::string_view& text) {
  std::optional<FrameLine> leaf;
  size_t start = text.size();
  for (std::string_view rest = text; !rest.empty();) {
    const size_t at = text.size() - rest.size();
    const auto [word, width] = take_first_column(rest);
    if (width <= kAddressWidth || word.size() > kAddressWidth) continue;
    if (const auto ip = parse_number<u64>(word, 16)) {
      leaf = {*ip, trimmed(rest)};
      start = at;
    }
  }
  text = text.substr(0, start);
  return leaf;
}

// A comm may have any shape, so the columns after it are taken from the right.
void read_task(std::string_view text, SampleLine& line) {
  const auto take_cpu = [&](Cell column) {
    if (!take_prefix(column.word, "[") || !take_suffix(column.word, "]")) return false;
    const auto cpu = parse_number<i32>(column.word);
    if (cpu >= 0) line.cpu = *cpu;
    return cpu.has_value();
  };
  const auto take_ids = [&](Cell column) {
    const size_t slash = column.word.find('/');
    const auto pid = slash == kNone ? -1 : parse_number<i32>(column.word.substr(0, slash));
    const auto tid = parse_number<i32>(column.word.substr(slash + 1));
    if (!pid || !tid) return false;
    line.pid = *pid;
    line.tid = *tid;
    return true;
  };
  const auto is_time_of_day = [](Cell c) {
    return std::ranges::count(c.word, ':') == 2 && is_made_of(c.word, "0123456789:.");
  };
  const auto is_date = [](Cell c) {
    return is_made_of(c.word, "0123456789-") && std::ranges::count(c.word, '-') == 2;
  };
  if (take_last_if(text, is_time_of_day)) take_last_if(text, is_date);
  std::string_view rest = text;
  take_last_if(rest, [](Cell c) { return is_made_of(c.word, "KUHGgMESp"); });  // misc
  const bool has_cpu = take_last_if(rest, take_cpu);
  if (take_last_if(rest, take_ids) || has_cpu) text = rest;
  line.comm = trimmed(text);
}

// Without a time, only its width tells a period from a thread's id.
void read_period_and_task(std::string_view text, SampleLine& line) {
  take_last_if(text, [&](Cell column) {
    if (column.width >= kPeriodWidth) line.period = parse_number<u64>(column.word);
    return line.period.has_value();
  });
  read_task(text, line);
}

// Nearly every sample comes this way. Its columns are so short that calls would be most of the
// cost.
[[gnu::flatten]] bool read_from_time(std::string_view text, SampleLine& line) {
  std::string_view rest = text;
  std::string_view before;
  while (!line.time) {
    if (rest.empty()) return false;
    before = text.substr(0, text.size() - rest.size());
    line.time = time_in(take_first_column(rest).word);
  }
  read_task(before, line);
  std::string_view after = rest;
  if (const auto [word, width] = take_first_column(after); width <= kAddressWidth) {
    if ((line.period = parse_number<u64>(word))) rest = after;
  }
  after = rest;
  if (std::string_view word = take_first_column(after).word; take_suffix(word, ":")) {
    line.event = word;
    rest = after;
  }
  line.payload = rest;
  return true;
}

// A comm may end in a colon too, as "nginx:" does, so one that follows a number is preferred.
bool read_from_event(std::string_view text, SampleLine& line) {
  std::string_view previous;
  std::string_view event;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view word = take_first_column(rest).word;
    const bool follows_number = is_made_of(previous, "0123456789/[]-");
    if (word.size() > 1 && word.ends_with(':') && (follows_number || trimmed(rest).empty())) {
      event = word;
      break;
    }
    previous = word;
  }
  if (event.empty()) return false;
  const size_t at = event.data() - text.data();
  read_period_and_task(text.substr(0, at), line);
  line.event = event.substr(0, event.size() - 1);
  line.payload = text.substr(at + event.size());
  return true;
}

bool looks_like_object(std::string_view name) {
  return name.starts_with('/') || name.starts_with('[') || name.ends_with("vmlinux") ||
         (name.find(".so") != kNone && name.find(' ') == kNone);
}

std::optional<u64> take_offset(std::string_view& text) {
  const size_t at = text.rfind("+0x");
  const auto offset = at == kNone ? std::nullopt : parse_number<u64>(text.substr(at + 3), 16);
  if (offset) text = text.substr(0, at);
  return offset;
}

// Names have parentheses too, and so has "(/bin/app (deleted))".
size_t start_of_dso(std::string_view text) {
  for (size_t open = text.rfind('('); open != kNone; open = text.rfind('(', open - 1)) {
    std::string_view sym = trimmed(text.substr(0, open));
    const std::string_view inside = text.substr(open + 1, text.rfind(')') - open - 1);
    // In "(/opt/app (old)/lib.so)", the later parenthesis is closed before the end.
    const bool is_closed_early = !inside.starts_with('/') && inside.find(')') < inside.find('(');
    if ((open == 0 || text[open - 1] == ' ') && !is_closed_early &&
        (looks_like_object(inside) || sym == "[unknown]" || take_offset(sym))) {
      return open;
    }
    if (open == 0) break;
  }
  return kNone;
}

}  // namespace

std::optional<FrameLine> FrameLine::parse(std::string_view line) {
  const auto is_blank = [](char c) { return c == ' ' || c == '\t'; };
  line.remove_prefix(std::ranges::find_if_not(line, is_blank) - line.begin());
  Address ip = 0;
  if (!take_hex_digits(line, ip) || !(take_prefix(line, " ") || line.empty())) return std::nullopt;
  return FrameLine{ip, line};
}

Place Place::parse(std::string_view text) {
  constexpr size_t kLongestDso = 4096;
  Place place;
  text = trimmed(text);
  place.inlined = take_suffix(text, "(inlined)");
  const size_t close = text.rfind(')');
  const size_t from = close - std::min(close, kLongestDso);
  if (close != kNone) {
    if (const size_t open = start_of_dso(text.substr(from, close + 1 - from)); open != kNone) {
      place.dso = text.substr(from + open + 1, close - from - open - 1);
      take_offset(place.dso);
      text = text.substr(0, from + open);
    }
  }
  place.sym = trimmed(text);
  place.off = take_offset(place.sym);
  if (place.sym == "[unknown]") place.sym = {};
  if (place.dso == "[unknown]") place.dso = {};
  return place;
}

std::optional<SourceLine> SourceLine::parse(std::string_view line) {
  if (!take_prefix(line, "  ") || line.starts_with(' ')) return std::nullopt;
  SourceLine source;
  line = trimmed(line);
  source.inlined = take_suffix(line, " (inlined)");
  const size_t colon = line.rfind(':');
  if (const auto number = parse_number<u32>(line.substr(colon + 1)); number && colon != kNone) {
    if (*number != 0) source.file = line.substr(0, colon);
    source.line = *number;
    return source;
  }
  // Where there is no line, perf gives "DSO[OFFSET]" or "SYM+OFFSET".
  const bool is_offset =
      line.ends_with(']') || is_made_of(line.substr(line.rfind('+') + 1), "0123456789");
  return is_offset || line.ends_with(":?") ? std::optional(source) : std::nullopt;
}

bool SampleLine::has_time(std::string_view line) {
  while (!line.empty()) {
    if (time_in(take_first_column(line).word)) return true;
  }
  return false;
}

SampleLine SampleLine::parse(std::string_view text) {
  SampleLine line;
  if (read_from_time(text, line)) {
    line.leaf = take_leaf(line.payload);
  } else {
    line.leaf = take_leaf(text);
    if (!read_from_event(text, line)) read_period_and_task(text, line);
  }
  line.payload = trimmed(line.payload);
  // Mail and web pages squeeze out the spaces that mark the address.
  if (!line.leaf && line.payload.ends_with(')')) {
    const auto leaf = FrameLine::parse(line.payload);
    if (leaf && looks_like_object(Place::parse(leaf->place).dso)) {
      line.leaf = leaf;
      line.payload = {};
    }
  }
  return line;
}

}  // namespace perfpipe::script
