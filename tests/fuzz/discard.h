#pragma once

#include <fcntl.h>

#include "io/output.h"

namespace perfpipe::testing {

inline io::Output discarding_output() {
  return {Fd(open("/dev/null", O_WRONLY | O_CLOEXEC)), "nowhere"};
}

}  // namespace perfpipe::testing
