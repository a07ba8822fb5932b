#pragma once

#include <string_view>

#include "base/fd.h"

namespace perfpipe::sites {

inline constexpr std::string_view kRunningKallsyms = "/proc/kallsyms";

// The kernel takes 45 ms to print its symbols. So this opens a copy of them where it can, which was
// made in this boot, with these modules, and with the same right to see addresses.
Fd open_running_kallsyms();

}  // namespace perfpipe::sites
