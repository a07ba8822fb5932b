#pragma once

#include <ctime>

#include "base/types.h"

namespace perfpipe {

inline u64 nanoseconds(const timespec& time) {
  return time.tv_sec * u64{1'000'000'000} + time.tv_nsec;
}

// In nanoseconds.
inline u64 now(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return nanoseconds(time);
}

}  // namespace perfpipe
