#include "record/events/generic_events.h"

#include <fmt/core.h>
#include <linux/perf_event.h>
#include <strings.h>

#include <array>
#include <span>

#include "base/text.h"

namespace perfpipe::recorder {
namespace {

// In each table, the index is the kernel's number, and the first spelling is the usual one.
using Spellings = std::span<const std::string_view>;

constexpr auto kHardware = std::to_array<std::string_view>({
    "cycles|cpu-cycles",
    "instructions",
    "cache-references",
    "cache-misses",
    "branches|branch-instructions",
    "branch-misses",
    "bus-cycles",
    "stalled-cycles-frontend|idle-cycles-frontend",
    "stalled-cycles-backend|idle-cycles-backend",
    "ref-cycles",
});

constexpr auto kSoftware = std::to_array<std::string_view>({
    "cpu-clock",
    "task-clock",
    "page-faults|faults",
    "context-switches|cs",
    "cpu-migrations|migrations",
    "minor-faults",
    "major-faults",
    "alignment-faults",
    "emulation-faults",
    "dummy",
    "bpf-output",
    "cgroup-switches",
});

constexpr auto kCaches = std::to_array<std::string_view>({
    "L1-dcache|l1-d|l1d|L1-data",
    "L1-icache|l1-i|l1i|L1-instruction",
    "LLC|L2",
    "dTLB|d-tlb|Data-TLB",
    "iTLB|i-tlb|Instruction-TLB",
    "branch|bpu|btb|bpc",
    "node",
});

// The second spelling is the one that goes before "misses".
constexpr auto kOperations = std::to_array<std::string_view>({
    "loads|load|read",
    "stores|store|write",
    "prefetches|prefetch|speculative-read|speculative-load",
});

constexpr auto kResults = std::to_array<std::string_view>({
    "refs|Reference|ops|access",
    "misses|miss",
});

std::string_view spelling(std::string_view spellings, size_t index = 0) {
  return split(spellings, '|')[index];
}

// This takes a known word and the dash after it off `text`, and returns the word's number.
std::optional<u64> take_word(std::string_view& text, Spellings table) {
  for (u64 number = 0; number < table.size(); ++number) {
    for (const std::string_view word : split(table[number], '|')) {
      const bool fits =
          text.size() == word.size() || (text.size() > word.size() + 1 && text[word.size()] == '-');
      if (!fits || strncasecmp(text.data(), word.data(), word.size()) != 0) continue;
      text.remove_prefix(std::min(word.size() + 1, text.size()));
      return number;
    }
  }
  return std::nullopt;
}

std::optional<u64> whole_word(std::string_view text, Spellings table) {
  const auto number = take_word(text, table);
  return text.empty() ? number : std::nullopt;
}

// Code is not written, and neither its translations nor branches are prefetched.
bool is_possible(u64 cache, u64 operation) {
  if (cache == PERF_COUNT_HW_CACHE_L1I) return operation != PERF_COUNT_HW_CACHE_OP_WRITE;
  return operation == PERF_COUNT_HW_CACHE_OP_READ ||
         (cache != PERF_COUNT_HW_CACHE_ITLB && cache != PERF_COUNT_HW_CACHE_BPU);
}

u64 cache_config(u64 cache, u64 operation, u64 result) {
  return cache | operation << 8 | result << 16;
}

std::optional<u64> parse_cache_event(std::string_view text) {
  const auto cache = take_word(text, kCaches);
  const u64 operation = take_word(text, kOperations).value_or(PERF_COUNT_HW_CACHE_OP_READ);
  const u64 result = take_word(text, kResults).value_or(PERF_COUNT_HW_CACHE_RESULT_ACCESS);
  if (!cache || !text.empty() || !is_possible(*cache, operation)) return std::nullopt;
  return cache_config(*cache, operation, result);
}

}  // namespace

std::vector<GenericEvent> generic_events() {
  std::vector<GenericEvent> events;
  for (u64 number = 0; number < kHardware.size(); ++number) {
    events.push_back({std::string(spelling(kHardware[number])), PERF_TYPE_HARDWARE, number});
  }
  for (u64 cache = 0; cache < kCaches.size(); ++cache) {
    for (u64 operation = 0; operation < kOperations.size(); ++operation) {
      if (!is_possible(cache, operation)) continue;
      const std::string_view name = spelling(kCaches[cache]);
      events.push_back({fmt::format("{}-{}", name, spelling(kOperations[operation])),
                        PERF_TYPE_HW_CACHE,
                        cache_config(cache, operation, PERF_COUNT_HW_CACHE_RESULT_ACCESS)});
      events.push_back({fmt::format("{}-{}-misses", name, spelling(kOperations[operation], 1)),
                        PERF_TYPE_HW_CACHE,
                        cache_config(cache, operation, PERF_COUNT_HW_CACHE_RESULT_MISS)});
    }
  }
  for (u64 number = 0; number < kSoftware.size(); ++number) {
    events.push_back({std::string(spelling(kSoftware[number])), PERF_TYPE_SOFTWARE, number});
  }
  return events;
}

std::optional<GenericEvent> find_generic_event(std::string_view name) {
  if (const auto config = whole_word(name, kHardware)) {
    return GenericEvent{std::string(name), PERF_TYPE_HARDWARE, *config};
  }
  if (const auto config = whole_word(name, kSoftware)) {
    return GenericEvent{std::string(name), PERF_TYPE_SOFTWARE, *config};
  }
  if (const auto config = parse_cache_event(name)) {
    return GenericEvent{std::string(name), PERF_TYPE_HW_CACHE, *config};
  }
  return std::nullopt;
}

}  // namespace perfpipe::recorder
