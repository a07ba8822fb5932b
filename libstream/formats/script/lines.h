// The lines of `perf script`. The text does not say which columns -F chose, so they are told by
// their shapes:
//
//   COMM  PID/TID  [CPU]  MISC  TIME:  PERIOD  EVENT:  PAYLOAD  IP SYM+OFF (DSO)
//   <tab> IP SYM+OFF (DSO)
//     FILE:LINE (inlined)
#pragma once

#include <optional>

#include "base/types.h"

namespace perfpipe::script {

// An address, and the text that follows it.
struct FrameLine {
  Address ip = 0;
  std::string_view place;

  static std::optional<FrameLine> parse(std::string_view line);
};

// What follows an address. Parts that are absent or "[unknown]" are empty.
struct Place {
  std::string_view sym;
  std::optional<u64> off;
  std::string_view dso;
  bool inlined = false;

  static Place parse(std::string_view text);
};

struct SourceLine {
  std::string_view file;  // empty if perf did not know
  u32 line = 0;
  bool inlined = false;

  static std::optional<SourceLine> parse(std::string_view line);
};

// The first line of a sample, or the only one. Any text parses, as a comm at the least.
struct SampleLine {
  std::string_view comm;
  i32 pid = -1;
  i32 tid = -1;
  std::optional<u32> cpu;
  std::optional<u64> time;
  std::optional<u64> period;
  std::string_view event;
  std::string_view payload;
  std::optional<FrameLine> leaf;

  static SampleLine parse(std::string_view line);
  // This is the same as parse(line).time, for less.
  static bool has_time(std::string_view line);
  // Whether it has enough columns that it can be nothing else.
  bool is_certain() const { return time || leaf || (!event.empty() && (tid != -1 || period)); }
};

}  // namespace perfpipe::script
