#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/error.h"
#include "event/losses.h"
#include "event/window.h"
#include "views/history/stack_book.h"

namespace perfpipe::history {

using Labels = std::map<std::string, std::string>;

inline constexpr const char* kHostLabel = "host";
inline constexpr u64 kLatestMillisecond = 9'000'000'000'000;  // its nanoseconds fit in 63 bits

// A source is an event in a cgroup. Its parts are labels too, but of a series and not of a window.
struct Source {
  std::string event;
  std::string cgroup = {};
  std::string unit = {};
  std::string container = {};

  auto operator<=>(const Source&) const = default;  // NOLINT(modernize-use-nullptr)
};

struct SourceLabel {
  std::string_view name;
  std::string Source::*value;
};

inline constexpr std::array<SourceLabel, 4> kSourceLabels = {{{"event", &Source::event},
                                                              {"cgroup", &Source::cgroup},
                                                              {"unit", &Source::unit},
                                                              {"container", &Source::container}}};

struct Sum {
  u32 stack = 0;
  u64 count = 0;
  u64 period = 0;
};

[[noreturn]] inline void throw_too_heavy() {
  throw Error("a stack weighs 2^64 or more; ask for less time, or use --step");
}

inline u64 checked_sum(u64 a, u64 b) {
  if (a + b < a) throw_too_heavy();
  return a + b;
}

struct Series {
  Source source;
  u64 rank = 0;  // of its event among the recording's, since views show the first by default
  std::vector<Sum> sums = {};
};

// An entry is one host's window. It is stored whole or not at all, and once for each id.
struct Entry {
  Fingerprint id{};
  Window window;
  Labels labels;
  Losses losses;
  u64 dropped_samples = 0;  // a full spool has kept only their number
  std::vector<Series> series;
  std::shared_ptr<StackBook> stacks = std::make_shared<StackBook>();
};

}  // namespace perfpipe::history
