#include "event/sample.h"

namespace perfpipe {

std::string_view name_of(WaitState state) {
  return state == WaitState::kRunnable ? "runnable" : "blocked";
}

WaitState wait_state_named(std::string_view name) {
  return name == name_of(WaitState::kRunnable) ? WaitState::kRunnable : WaitState::kBlocked;
}

void Sample::reset() {
  event = cgroup_path = unit = container = {};
  pid = tid = -1;
  time = ip = addr = count = cgroup = std::nullopt;
  window.reset();
  cpu.reset();
  state.reset();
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
