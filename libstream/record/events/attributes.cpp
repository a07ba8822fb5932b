#include "record/events/attributes.h"

#include "record/events/sampled_registers.h"

namespace perfpipe::recorder {
namespace {

// These mark single occurrences, each of which matters.
bool is_sampled_every_time(const perf_event_attr& attr) {
  return attr.type == PERF_TYPE_TRACEPOINT || attr.type == PERF_TYPE_BREAKPOINT;
}

void set_common(perf_event_attr& attr, const Sampling& sampling, const KernelSupport& support) {
  attr.size = PERF_ATTR_SIZE_VER7;
  attr.sample_type = common_sample_type(sampling);
  attr.sample_id_all = 1;
  attr.read_format = kCounterTimes | (support.lost_counts ? PERF_FORMAT_LOST : 0);
  attr.use_clockid = 1;
  attr.clockid = sampling.clock;
}

void set_rate(Event& event, const Sampling& sampling, u64 default_frequency) {
  perf_event_attr& attr = event.attr;
  if (takes_default_frequency(event, sampling)) {
    attr.freq = 1;
    attr.sample_freq = default_frequency;
  } else if (attr.sample_period == 0) {
    attr.freq = sampling.frequency != 0;
    attr.sample_period = attr.freq ? sampling.frequency : std::max<u64>(sampling.period, 1);
  }
  // Asked for the period, the kernel samples every software event and ignores a fixed period.
  if (attr.freq || attr.sample_period == 1) attr.sample_type |= PERF_SAMPLE_PERIOD;
}

void set_call_graph(perf_event_attr& attr, const Sampling& sampling, const KernelSupport& support) {
  if (sampling.call_graph == CallGraph::kNone) return;
  attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
  attr.sample_max_stack = support.max_stack;
  attr.exclude_callchain_kernel = attr.exclude_kernel;
  if (sampling.call_graph == CallGraph::kStackCopy && kUserRegisters.all != 0) {
    attr.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    attr.sample_regs_user = kUserRegisters.all;
    attr.sample_stack_user = sampling.stack_size;
  } else if (kUserRegisters.link != 0) {
    // It holds the caller of a leaf that has no frame, which the kernel's chain skips.
    attr.sample_type |= PERF_SAMPLE_REGS_USER;
    attr.sample_regs_user = kUserRegisters.link;
  }
}

}  // namespace

bool takes_default_frequency(const Event& event, const Sampling& sampling) {
  return event.attr.sample_period == 0 && sampling.frequency == 0 && sampling.period == 0 &&
         !is_sampled_every_time(event.attr);
}

void configure(Event& event, const Sampling& sampling, const KernelSupport& support,
               u64 default_frequency) {
  perf_event_attr& attr = event.attr;
  set_common(attr, sampling, support);
  if (!support.kernel_mode && !event.names_its_modes) attr.exclude_kernel = attr.exclude_hv = 1;
  attr.disabled = !event.follows_a_leader();
  set_rate(event, sampling, default_frequency);
  set_call_graph(attr, sampling, support);
  if (attr.type == PERF_TYPE_TRACEPOINT) attr.sample_type |= PERF_SAMPLE_RAW;
  if (sampling.data_addresses) {
    attr.sample_type |= PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC;
    if (kUserRegisters.all != 0) attr.sample_type |= PERF_SAMPLE_REGS_USER;
    attr.sample_regs_user = kUserRegisters.all;
  }
}

void add_tracking(perf_event_attr& attr, const Sampling& sampling, const KernelSupport& support) {
  attr.mmap = attr.mmap2 = attr.comm = attr.comm_exec = attr.task = 1;
  attr.mmap_data = sampling.data_addresses;
  attr.cgroup = sampling.cgroups && support.cgroups;
  attr.build_id = support.build_ids;
  attr.ksymbol = support.build_ids && support.kernel_mode;  // it is older than build ids
}

std::vector<perf_event_attr> tracker_attrs(const Sampling& sampling, const KernelSupport& support) {
  perf_event_attr code = dummy_attr();
  set_common(code, sampling, support);
  perf_event_attr data = code;
  add_tracking(code, sampling, support);
  if (!code.mmap_data) return {code};
  code.mmap_data = 0;
  data.mmap_data = data.mmap2 = 1;
  data.build_id = code.build_id;
  return {code, data};
}

u64 ring_bytes_per_sample(const Sampling& sampling) {
  constexpr u64 kOtherFields = 512;
  return kOtherFields + (sampling.call_graph == CallGraph::kStackCopy ? sampling.stack_size : 0);
}

}  // namespace perfpipe::recorder
