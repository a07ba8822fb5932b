#pragma once

#include <compare>

#include "event/value.h"

namespace perfpipe {

inline constexpr u64 kNanosecondsPerMillisecond = 1'000'000;

// A window is a stretch of the wall clock whose samples are added up. Its bounds are milliseconds
// since 1970, since jq would round nanoseconds.
struct Window {
  u64 start_ms = 0;
  u64 end_ms = 0;  // the first moment after it

  static Window from(const Fields& fields) {
    return {fields["start_ms"].to_u64().value_or(0), fields["end_ms"].to_u64().value_or(0)};
  }
  Fields fields() const { return {{"start_ms", start_ms}, {"end_ms", end_ms}}; }

  auto operator<=>(const Window&) const = default;  // NOLINT(modernize-use-nullptr)
};

}  // namespace perfpipe
