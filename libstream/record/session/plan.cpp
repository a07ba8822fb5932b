#include "record/session/plan.h"

#include <algorithm>
#include <bit>
#include <iterator>

#include "base/error.h"
#include "base/text.h"
#include "record/capture/ring_set.h"
#include "record/events/attributes.h"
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

void find_best_precision(Event& event) {
  event.attr.precise_ip = kMostPrecise;
  while (event.attr.precise_ip > 0 && !can_sample(event)) {
    --event.attr.precise_ip;
  }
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
  if (support.max_frequency < fitting) {
    log.say("lowering the rate to {} Hz, which is kernel.perf_event_max_sample_rate",
            support.max_frequency);
    return support.max_frequency;
  }
  if (fitting < Sampling::kDefaultFrequency) {
    const u64 needed =
        std::bit_ceil(least_ring_size(settings.sampling, Sampling::kDefaultFrequency));
    log.say("lowering the rate to {} Hz to fit rings of {}: {}", fitting, human_size(ring_size),
            describe_lock_limit(needed));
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
    events.push_back(switch_records_event());
    events.back().on_all_cpus = settings.off_cpu;  // A wait can end on any CPU.
  }
  return events;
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
  const u64 frequency = std::max(sampling.frequency, Sampling::kDefaultFrequency);
  const u64 ample = kComfort * least_ring_size(sampling, frequency);
  return std::clamp(std::min(std::bit_ceil(ample), std::bit_floor(kForAllCpus / cpu_count)),
                    kSmallest, kLargest);
}

u64 frequency_for_ring(u64 ring_size, const Sampling& sampling) {
  const u64 capacity = std::max<u64>(ring_size / ring_bytes_per_sample(sampling), 1);
  // An odd rate does not keep step with timers.
  return std::min((capacity * kRefillsPerSecond - 1) | 1, Sampling::kDefaultFrequency);
}

void complete_events(std::vector<Event>& events, const Settings& settings,
                     const KernelSupport& support, u64 ring_size, const Log& log) {
  if (ring_size < settings.ring_size) {
    log.say("shrinking the rings to {}: {}", human_size(ring_size),
            describe_lock_limit(settings.ring_size));
  }
  const u64 frequency = default_frequency(events, settings, support, ring_size, log);
  u64 id = 0;
  for (Event& event : events) {
    configure(event, settings.sampling, support, frequency);
    if (event.wants_most_precise) find_best_precision(event);
    event.id = ++id;
  }
  if (!support.kernel_mode && !std::ranges::all_of(events, &Event::names_its_modes)) {
    log.say("kernel frames are left out: perf_event_paranoid is {}, and they need 1 or CAP_PERFMON",
            kernel_setting("perf_event_paranoid").value_or(2));
  }
}

}  // namespace perfpipe::recorder
