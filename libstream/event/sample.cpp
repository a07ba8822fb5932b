#include "event/sample.h"

#include <memory>

namespace perfpipe {

std::string_view name_of(WaitState state) {
  return state == WaitState::kRunnable ? "runnable" : "blocked";
}

WaitState wait_state_named(std::string_view name) {
  return name == name_of(WaitState::kRunnable) ? WaitState::kRunnable : WaitState::kBlocked;
}

// No field is copied from another. Such a load would wait for all earlier stores, the slow ones
// into the output among them.
void Sample::reset() {
  const auto clear = [](auto&... fields) { (std::construct_at(&fields), ...); };
  clear(time, cpu, ip, addr, cgroup, callchain, user_stack, comm, state, count, window);
  event = {};
  cgroup_path = {};
  unit = {};
  container = {};
  pid = tid = -1;
  period = 1;
  mode = CpuMode::kUnknown;
  exact_ip = truncated = false;
  counters = {};
  regs.clear();
  sites = {};
  stack = {};
  if (!details.empty()) details.clear();
}

}  // namespace perfpipe
