#pragma once

#include <string>
#include <vector>

#include "event/record.h"

namespace perfpipe::recorder {

// The kernel's own map comes before its modules'. Its addresses are 0 where they are hidden.
// `root` is where /proc and /sys are.
std::vector<Mapping> kernel_maps(const std::string& root = "");
std::vector<Mapping> module_maps(const std::string& root = "");

}  // namespace perfpipe::recorder
