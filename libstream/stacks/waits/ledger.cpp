#include "stacks/waits/ledger.h"

namespace perfpipe::waits {

void Ledger::note_cgroup(const Sample& sample) {
  if (sample.cgroup.value_or(0) == 0) return;
  if (sample.cgroup == cgroup.id && sample.cgroup_path == cgroup.path) return;
  cgroup = {sample.cgroup, std::string(sample.cgroup_path), std::string(sample.unit),
            std::string(sample.container)};
}

void Ledger::charge(Span span, std::optional<WaitState> state, const Stack& stack) const {
  if (span.length == 0) return;
  Sample sample;
  sample.event = state ? kOffCpuEvent : clock_event;
  sample.state = state;
  sample.pid = pid;
  sample.tid = tid;
  sample.comm = comm;
  sample.cgroup = cgroup.id;
  sample.cgroup_path = cgroup.path;
  sample.unit = cgroup.unit;
  sample.container = cgroup.container;
  sample.time = span.time;
  sample.period = span.length;
  sample.sites = stack.is_known() ? std::span(stack.sites) : std::span(&unknown, 1);
  sample.mode = stack.mode;
  sample.truncated = stack.truncated;
  sample.ip = sample.sites.front().ip;
  next.on_sample(sample);
}

}  // namespace perfpipe::waits
