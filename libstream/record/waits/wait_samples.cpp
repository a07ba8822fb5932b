#include "record/waits/wait_samples.h"

#include <bit>

#include "event/cpu_mode.h"
#include "event/wait_events.h"
#include "record/events/attributes.h"
#include "record/events/sampled_registers.h"

namespace perfpipe::recorder {
namespace {

Event dummy_event(std::string_view name) {
  Event event;
  event.name = name;
  event.attr = dummy_attr();
  event.attr.sample_period = 1;
  return event;
}

void set_size(std::string& record) {
  const u16 size = record.size();
  std::memcpy(&record[offsetof(perf_event_header, size)], &size, sizeof size);
}

std::vector<u64> chain_of(const WaitStack& stack) {
  std::vector<u64> chain;
  if (!stack.kernel.empty()) chain.push_back(kKernelMarker);
  chain.insert(chain.end(), stack.kernel.begin(), stack.kernel.end());
  if (stack.registers.ip != 0) chain.insert(chain.end(), {kUserMarker, stack.registers.ip});
  return chain;
}

}  // namespace

void add_switch_records(std::vector<Event>& events, bool on_all_cpus) {
  const bool needs_own_event = on_all_cpus || !events.front().cpus.empty();
  Event& event = needs_own_event ? events.emplace_back(dummy_event("dummy")) : events.front();
  event.attr.context_switch = 1;
  event.on_all_cpus = on_all_cpus;
}

Event wait_stack_event(Sampling sampling, const KernelSupport& support) {
  // There is no frame pointer to follow.
  if (sampling.call_graph != CallGraph::kNone) sampling.call_graph = CallGraph::kStackCopy;
  sampling.data_addresses = false;
  Event event = dummy_event(kWaitStackEvent);
  event.attr.exclude_kernel = 0;
  configure(event, sampling, support);
  event.attr.sample_regs_user &= kUserRegisters.of_blocked_thread;
  return event;
}

Event run_delay_event(Sampling sampling, const KernelSupport& support) {
  sampling.call_graph = CallGraph::kNone;
  Event event = wait_stack_event(sampling, support);
  event.name = kRunDelayEvent;
  return event;
}

Event switch_stack_event(Sampling sampling, const KernelSupport& support, u64 frequency) {
  if (sampling.call_graph != CallGraph::kNone) sampling.call_graph = CallGraph::kStackCopy;
  sampling.data_addresses = false;
  Event event;
  event.name = kSwitchStackEvent;
  event.attr.type = PERF_TYPE_SOFTWARE;
  event.attr.config = PERF_COUNT_SW_CONTEXT_SWITCHES;
  event.attr.freq = 1;
  event.attr.sample_freq = frequency;
  configure(event, sampling, support);
  return event;
}

std::string make_sample(const perf_event_attr& attr, const SampleHead& head,
                        const WaitStack& stack) {
  constexpr size_t kLargestRecord = UINT16_MAX / sizeof(u64) * sizeof(u64);
  const BlockedRegisters& registers = stack.registers;
  const bool is_in_kernel = !stack.kernel.empty();
  std::string sample;
  const auto put = [&](const auto&... values) { (sample.append(bytes_of(&values)), ...); };

  const u16 mode = is_in_kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
  put(perf_event_header{PERF_RECORD_SAMPLE, mode, 0}, u64{0},
      is_in_kernel ? stack.kernel.front() : registers.ip, head.thread, head.time);
  if ((attr.sample_type & PERF_SAMPLE_CPU) != 0) put(head.cpu, u32{0});
  put(head.period);
  if ((attr.sample_type & PERF_SAMPLE_CALLCHAIN) != 0) {
    const std::vector<u64> chain = chain_of(stack);
    put(u64{chain.size()});
    sample.append(bytes_of(chain.data(), chain.size()));
  }
  if ((attr.sample_type & PERF_SAMPLE_STACK_USER) != 0) {
    if (registers.ip == 0) {
      put(u64{PERF_SAMPLE_REGS_ABI_NONE});
    } else {
      put(u64{stack.is_32_bit ? PERF_SAMPLE_REGS_ABI_32 : PERF_SAMPLE_REGS_ABI_64}, registers);
    }
    const size_t room = kLargestRecord - sample.size() - 3 * sizeof(u64);
    const u64 size = std::min(stack.copy.size(), room) / sizeof(u64) * sizeof(u64);
    put(size);
    sample.append(stack.copy, 0, size);
    if (size != 0) put(size);
  }
  if ((attr.sample_type & PERF_SAMPLE_CGROUP) != 0) put(head.cgroup);
  set_size(sample);
  return sample;
}

std::string without_scheduler_frames(const RawRecord& sample, u64 sample_type,
                                     const KernelStacks& kernel) {
  std::string result(sample.bytes);
  if ((sample_type & PERF_SAMPLE_CALLCHAIN) == 0) return result;
  constexpr u64 kBeforeChain = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
                               PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD;
  const size_t length_at = sizeof(u64) * (1 + std::popcount(sample_type & kBeforeChain));
  const size_t chain_at = length_at + sizeof(u64);
  std::vector<u64> chain(load<u64>(&result[length_at]));
  const size_t old_size = chain.size() * sizeof(u64);
  std::copy_n(&result[chain_at], old_size, reinterpret_cast<char*>(chain.data()));
  std::erase_if(chain, [&](u64 address) { return kernel.is_in_scheduler(address); });
  const u64 length = chain.size();
  result.replace(chain_at, old_size, bytes_of(chain.data(), chain.size()));
  result.replace(length_at, sizeof length, bytes_of(&length));
  set_size(result);
  return result;
}

}  // namespace perfpipe::recorder
