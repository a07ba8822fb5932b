#include "code/jit/perf_map.h"

#include <fmt/core.h>

#include "base/text.h"

namespace perfpipe::jit {
namespace {

constexpr std::string_view kTimesNote = "#written ";
constexpr std::string_view kFramePointersNote = "#frame-pointers ";

std::optional<u64> take_hex_word(std::string_view& line) {
  line = trimmed(line);
  const std::string_view word = line.substr(0, line.find_first_of(" \t"));
  line.remove_prefix(word.size());
  return parse_hex(word);
}

}  // namespace

std::string note_on_times(u64 after, u64 by) {
  return fmt::format("{}{:x} {:x}\n", kTimesNote, after, by);
}

std::string note_on_frame_pointers(bool are_preserved) {
  return fmt::format("{}{:d}\n", kFramePointersNote, are_preserved);
}

size_t PerfMapReader::read(Bytes text, JitTable& table) {
  text = text.substr(0, text.rfind('\n') + 1);
  for (std::string_view rest = text; !rest.empty();) {
    std::string_view line = take_until(rest, '\n');
    take_prefix(line, "\xef\xbb\xbf");
    if (take_prefix(line, kTimesNote)) {
      listed_after_ = take_hex_word(line).value_or(0);
      listed_by_ = take_hex_word(line).value_or(kNever);
    } else if (take_prefix(line, kFramePointersNote)) {
      preserves_frame_pointers_ = take_hex_word(line) == 1;
    } else {
      const auto start = take_hex_word(line);
      const auto size = take_hex_word(line);
      if (!start || !size) continue;
      table.add({*start, *size, std::string(trimmed(line)), listed_after_, listed_by_});
    }
  }
  return text.size();
}

}  // namespace perfpipe::jit
