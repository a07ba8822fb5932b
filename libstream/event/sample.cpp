#include "event/sample.h"

namespace perfpipe {

void Sample::reset() {
  event = {};
  pid = tid = -1;
  time = ip = addr = count = std::nullopt;
  cpu.reset();
  period = 1;
  mode = CpuMode::kUnknown;
  exact_ip = truncated = false;
  counters = {};
  regs.clear();
  callchain.reset();
  user_stack = comm = std::nullopt;
  sites = {};
  stack = {};
  if (!details.empty()) details.clear();
}

}  // namespace perfpipe
