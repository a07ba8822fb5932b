#pragma once

#include <functional>
#include <string>

#include "base/log.h"

namespace perfpipe::cli {

inline constexpr int kDone = 0;
inline constexpr int kFailed = 1;
inline constexpr int kUsage = 2;
inline constexpr int kDamaged = 3;
inline constexpr int kRegressed = 4;
inline constexpr int kInterrupted = 130;

// Runs a tool's body, and turns what it throws into a message and an exit status. SIGPIPE and
// SIGXFSZ are caught, so that they show as write errors and commands inherit the defaults.
int run(const std::string& tool, const std::function<int(Log&)>& body);

}  // namespace perfpipe::cli
