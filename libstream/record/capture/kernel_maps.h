// The code that no process maps from a file: the kernel's, its modules' and the vDSO.
#pragma once

#include <string>
#include <vector>

#include "event/record.h"

namespace perfpipe::capture {

// The kernel's own map, then those of its modules. Its addresses are 0 where they are hidden.
// `root` is where /proc and /sys are.
std::vector<Mapping> kernel_maps(const std::string& root = "");

struct Vdso {
  BuildId build_id;
  Bytes image;
};

// The one in this process, which all others of its word size share. Empty if there is none.
Vdso own_vdso();

}  // namespace perfpipe::capture
