#include "record/session/plan.h"

#include <algorithm>
#include <bit>
#include <iterator>

#include "base/error.h"
#include "base/text.h"
#include "record/capture/ring_set.h"
#include "record/events/attributes.h"
#include "record/events/precision.h"
#include "record/waits/wait_samples.h"

namespace perfpipe::recorder {
namespace {

// A ring must hold the samples of a twentieth of a second at least, and four times as many
// where memory allows.
constexpr u64 kRefillsPerSecond = 20;
constexpr u64 kComfort = 4;

u64 least_ring_size(const Sampling& sampling, u64 frequency) {
  return ring_bytes_per_sample(sampling) * frequency / kRefillsPerSecond;
}

Sampling with_largest_copy(Sampling sampling) {
  if (sampling.may_copy_more) sampling.stack_size = Sampling::kLargestStackSize;
  return sampling;
}

u64 highest_frequency(const Sampling& sampling) {
  return std::max(sampling.frequency, Sampling::kDefaultFrequency);
}

void report_precision(const Event& event, const Log& log) {
  constexpr std::array<std::string_view, kMostPrecise + 1> kMeanings = {
      "samples may land any distance after the event",
      "samples land a fixed distance after the event",
      "samples are meant to land on the very instruction", "samples land on the very instruction"};
  const u32 level = event.attr.precise_ip;
  log.say("{} has precision {} of {}: {}", event.name, level, kMostPrecise, kMeanings[level]);
}

u64 default_frequency(const std::vector<Event>& events, const Settings& settings,
                      const KernelSupport& support, u64 ring_size, const Log& log) {
  const bool is_needed = std::ranges::any_of(events, [&](const Event& event) {
    return takes_default_frequency(event, settings.sampling);
  });
  if (!is_needed) return Sampling::kDefaultFrequency;
  const bool user_chose_size = ring_size == settings.ring_size;
  const u64 fitting = user_chose_size ? Sampling::kDefaultFrequency
                                      : frequency_for_ring(ring_size, settings.sampling);
  const size_t cpu_count =
      (settings.scope.cpus.empty() ? online_cpus() : settings.scope.cpus).size();
  const u64 drainable = frequency_for_cpus(cpu_count, settings.sampling);
  if (settings.scope.is_cpu_wide() && drainable < std::min(fitting, support.max_frequency)) {
    log.say(
        "lowering the rate to {} Hz to keep up with the stack copies of {} CPUs; -F overrides that",
        drainable, cpu_count);
    return drainable;
  }
  if (support.max_frequency < fitting) {
    log.say("lowering the rate to {} Hz, which is kernel.perf_event_max_sample_rate",
            support.max_frequency);
    return support.max_frequency;
  }
  return fitting;
}

}  // namespace

std::vector<Event> choose_events(const Settings& settings, const EventSources& sources) {
  std::vector<Event> events;
  for (const std::string& list : settings.event_lists) {
    std::ranges::move(parse_events(list, sources), std::back_inserter(events));
  }
  if (events.empty() && !settings.off_cpu) {
    events = parse_events("cycles", sources);
    if (!is_supported(events)) events.clear();
  }
  if (events.empty()) events = parse_events("cpu-clock", sources);
  if (settings.off_cpu || settings.switch_events) {
    // A wait can end on any CPU.
    add_switch_records(events, settings.off_cpu && !settings.scope.cpus.empty());
  }
  return events;
}

Subject trial_subject(const Scope& scope) {
  return scope.is_cpu_wide() ? Subject{Subject::Kind::kCpu, -1} : Subject();
}

DescriptorPlan plan_descriptors(const Settings& settings, size_t event_count, size_t thread_count) {
  constexpr u64 kForFiles = 48;
  const size_t trackers = settings.sampling.data_addresses ? 2 : 1;
  const auto is_enough_for = [&](const CpuList& cpus) {
    const u64 for_each_cpu = thread_count * (event_count + trackers) + 1 + trackers;
    return cpus.size() * for_each_cpu + kForFiles <= descriptor_limit();
  };
  const CpuList online = online_cpus();
  CpuList cpus = present_cpus();
  std::erase_if(
      cpus, [&](int cpu) { return !includes(online, cpu) && !open_event(dummy_attr(), {}, cpu); });
  if (is_enough_for(cpus)) return {cpus};
  return {online, thread_count != 0 && !is_enough_for(online)};
}

u64 wanted_ring_size(const Settings& settings, size_t cpu_count) {
  const Sampling& sampling = settings.sampling;
  if (settings.ring_size != 0) {
    if (settings.ring_size >= ring_bytes_per_sample(sampling)) return settings.ring_size;
    throw UsageError("a ring of {} cannot hold a sample with a stack copy of {}: raise -m",
                     human_size(settings.ring_size), human_size(sampling.stack_size));
  }
  constexpr u64 kSmallest = 4 << 20;  // enough for the default rate with the largest copy
  constexpr u64 kLargest = 32 << 20;
  constexpr u64 kForAllCpus = 256 << 20;
  const u64 ample =
      kComfort * least_ring_size(with_largest_copy(sampling), highest_frequency(sampling));
  return std::clamp(std::min(std::bit_ceil(ample), std::bit_floor(kForAllCpus / cpu_count)),
                    kSmallest, kLargest);
}

u64 frequency_for_ring(u64 ring_size, const Sampling& sampling) {
  const u64 capacity = std::max<u64>(ring_size / ring_bytes_per_sample(sampling), 1);
  // An odd rate does not keep step with timers.
  return std::min((capacity * kRefillsPerSecond - 1) | 1, Sampling::kDefaultFrequency);
}

u64 frequency_for_cpus(size_t cpu_count, const Sampling& sampling) {
  // The stacks of coroutines take longest to trim, since every word of them has to be looked at.
  constexpr u64 kMostCopiesPerSecond = 32'000;
  if (sampling.call_graph != CallGraph::kStackCopy) return Sampling::kDefaultFrequency;
  const u64 share = std::max<u64>(kMostCopiesPerSecond / std::max<size_t>(cpu_count, 1), 1);
  return std::min((share - 1) | 1, Sampling::kDefaultFrequency);
}

void complete_events(std::vector<Event>& events, const Settings& settings,
                     const KernelSupport& support, const RingSet& rings, const Log& log) {
  const u64 ring_size = rings.sample_ring_size();
  const u64 frequency = default_frequency(events, settings, support, ring_size, log);
  const bool is_slowed = frequency < std::min(Sampling::kDefaultFrequency, support.max_frequency) &&
                         frequency == frequency_for_ring(ring_size, settings.sampling);
  if (is_slowed || ring_size < settings.ring_size) {
    const u64 wanted = wanted_ring_size(settings, online_cpus().size());
    log.say("{} {}: {}",
            is_slowed ? fmt::format("lowering the rate to {} Hz to fit rings of", frequency)
                      : "shrinking the rings to",
            human_size(ring_size), describe_lock_limit(wanted, settings.sampling));
  }
  const Sampling generous = with_largest_copy(settings.sampling);
  const bool has_room = ring_size >= least_ring_size(generous, highest_frequency(generous));
  u64 id = 0;
  for (Event& event : events) {
    configure(event, has_room ? generous : settings.sampling, support, frequency);
    if (settings.sampling.cgroups && support.cgroups) event.attr.sample_type |= PERF_SAMPLE_CGROUP;
    fit_precision(
        event, [&](const Event& form) { return can_sample(form, trial_subject(settings.scope)); });
    if (event.wants_most_precise) report_precision(event, log);
    event.id = ++id;
  }
  if (!support.kernel_mode && !std::ranges::all_of(events, &Event::names_its_modes)) {
    log.say("kernel frames are left out: perf_event_paranoid is {}, and they need 1 or CAP_PERFMON",
            kernel_setting("perf_event_paranoid").value_or(2));
  }
}

}  // namespace perfpipe::recorder
