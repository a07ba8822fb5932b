#include "record/events/kernel.h"

#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>

#include "base/error.h"
#include "record/host/system.h"

namespace perfpipe::recorder {
namespace {

// This is the highest perf_event_paranoid that lets an ordinary user open the event.
i64 paranoia_tolerated(const perf_event_attr& attr, Subject subject) {
  if (subject.kind != Subject::Kind::kTask) return attr.type == PERF_TYPE_TRACEPOINT ? -1 : 0;
  if (attr.type == PERF_TYPE_TRACEPOINT) return -1;
  return attr.exclude_kernel ? 2 : 1;
}

std::string explain_denial(const perf_event_attr& attr, Subject subject) {
  const bool is_other_task = subject.kind == Subject::Kind::kTask && subject.id != 0;
  if (is_other_task && open_event(attr)) {
    return fmt::format(
        "permission denied: task {} is another user's or may not be traced; run as its owner, "
        "as root, or with CAP_PERFMON and CAP_SYS_PTRACE",
        subject.id);
  }
  const i64 paranoia = kernel_setting("perf_event_paranoid").value_or(-1);
  const i64 tolerated = paranoia_tolerated(attr, subject);
  if (paranoia > tolerated) {
    // Levels above 2 are Debian's and Ubuntu's own, and take no notice of CAP_PERFMON.
    return fmt::format(
        "permission denied: kernel.perf_event_paranoid is {}; run {}, or allow it with "
        "`sysctl kernel.perf_event_paranoid={}`",
        paranoia, paranoia > 2 ? "as root or with CAP_SYS_ADMIN" : "with CAP_PERFMON", tolerated);
  }
  return fmt::format(
      "permission denied, though kernel.perf_event_paranoid is {}: a seccomp filter "
      "or security module forbids it; in a container, add CAP_PERFMON",
      paranoia);
}

std::string explain_invalid(const perf_event_attr& attr) {
  const i64 most = kernel_setting("perf_event_max_sample_rate").value_or(0);
  if (attr.freq && attr.sample_freq > static_cast<u64>(most)) {
    return fmt::format(
        "kernel.perf_event_max_sample_rate is {0}; use -F {0}, or allow more with "
        "`sysctl kernel.perf_event_max_sample_rate={1}`",
        most, attr.sample_freq);
  }
  if (attr.type == PERF_TYPE_BREAKPOINT) {
    return "a breakpoint is 1, 2, 4 or 8 bytes at an address aligned to that length, and x86 "
           "cannot watch reads alone";
  }
  return "the kernel cannot sample it with these settings";
}

}  // namespace

Fd open_event(perf_event_attr attr, Subject subject, int cpu, int leader) {
  const unsigned long flags =
      PERF_FLAG_FD_CLOEXEC | (subject.kind == Subject::Kind::kCgroup ? PERF_FLAG_PID_CGROUP : 0);
  return Fd(static_cast<int>(syscall(SYS_perf_event_open, &attr, subject.id, cpu, leader, flags)));
}

std::string explain_refusal(int error, const perf_event_attr& attr, Subject subject) {
  switch (error) {
    case EACCES:
    case EPERM: return explain_denial(attr, subject);
    case EINVAL: return explain_invalid(attr);
    case ENOENT:
    case ENODEV: return "this machine does not support it; --list shows what it has";
    case EOPNOTSUPP:
      return attr.precise_ip != 0 ? "this machine cannot sample it so precisely; use fewer :p"
                                  : "this machine can count it but not sample it";
    case ENOSYS:
      return "this kernel has no perf events (CONFIG_PERF_EVENTS), or a filter hides them";
    case ENOSPC: return "the CPU has no free breakpoint or counter; x86 has four breakpoints";
    case EMFILE:
      return fmt::format(
          "each event takes a descriptor for each thread and CPU, and the limit on "
          "open files (RLIMIT_NOFILE) is {}; raise it with `ulimit -n`, or use -a",
          descriptor_limit());
    default: return errno_text(error);
  }
}

perf_event_attr dummy_attr() {
  perf_event_attr attr{};
  attr.size = PERF_ATTR_SIZE_VER7;
  attr.type = PERF_TYPE_SOFTWARE;
  attr.config = PERF_COUNT_SW_DUMMY;
  attr.disabled = 1;
  attr.exclude_kernel = 1;
  attr.exclude_hv = 1;
  return attr;
}

bool can_sample(Event event, Subject subject) {
  event.attr.size = PERF_ATTR_SIZE_VER7;
  event.attr.disabled = 1;
  event.attr.freq = 0;
  event.attr.sample_period = 1'000'000;
  const int any_cpu = subject.kind == Subject::Kind::kTask ? -1 : sched_getcpu();
  const int cpu = event.cpus.empty() ? any_cpu : event.cpus.front();
  return static_cast<bool>(open_event(event.attr, subject, cpu));
}

bool is_supported(const std::vector<Event>& events) {
  return std::ranges::all_of(events, [](Event event) {
    event.attr.exclude_kernel = event.attr.exclude_hv = 1;
    return can_sample(event);
  });
}

KernelSupport KernelSupport::probe(Subject wanted) {
  const Fd simplest = open_event(dummy_attr());
  if (!simplest)
    throw Error("cannot open perf events: {}", explain_refusal(errno, dummy_attr(), wanted));
  const auto accepts = [](void (*change)(perf_event_attr&)) {
    perf_event_attr attr = dummy_attr();
    change(attr);
    return static_cast<bool>(open_event(attr));
  };
  KernelSupport support;
  support.kernel_mode = accepts([](perf_event_attr& attr) { attr.exclude_kernel = 0; });
  support.build_ids = accepts([](perf_event_attr& attr) { attr.build_id = 1; });
  support.lost_counts = accepts([](perf_event_attr& attr) { attr.read_format = PERF_FORMAT_LOST; });
  support.cgroups = accepts([](perf_event_attr& attr) { attr.sample_type = PERF_SAMPLE_CGROUP; });
  support.max_stack =
      std::min<i64>(kernel_setting("perf_event_max_stack").value_or(support.max_stack), UINT16_MAX);
  support.max_frequency = kernel_setting("perf_event_max_sample_rate").value_or(100'000);
  return support;
}

u64 descriptor_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return limit.rlim_cur;
}

void raise_limits() {
  for (const auto resource : {RLIMIT_NOFILE, RLIMIT_MEMLOCK}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0) continue;
    limit.rlim_cur = limit.rlim_max;
    setrlimit(resource, &limit);
  }
}

}  // namespace perfpipe::recorder
