#include "formats/script/fields.h"

#include <fmt/format.h>
#include <linux/perf_event.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace perfpipe::script {
namespace {

constexpr std::array<std::string_view, 24> kFieldNames = {"comm",
                                                          "pid",
                                                          "tid",
                                                          "cpu",
                                                          "tod",
                                                          "time",
                                                          "period",
                                                          "event",
                                                          "trace",
                                                          "addr",
                                                          "data_src",
                                                          "weight",
                                                          "ins_lat",
                                                          "ip",
                                                          "sym",
                                                          "symoff",
                                                          "dso",
                                                          "srcline",
                                                          "iregs",
                                                          "uregs",
                                                          "brstack",
                                                          "phys_addr",
                                                          "data_page_size",
                                                          "code_page_size"};
// The index is the PMU type. Cache events count as "hw".
constexpr std::array<std::string_view, 6> kKindNames = {"hw", "sw", "trace", "hw", "raw", "break"};

template <class... Fields>
constexpr u32 bits_of(Fields... fields) {
  return ((1U << static_cast<unsigned>(fields)) | ...);
}

using F = Column;
constexpr u32 kTaskAndEvent = bits_of(F::kComm, F::kTid, F::kCpu, F::kTime, F::kEvent);
constexpr u32 kLocation = bits_of(F::kIp, F::kSym, F::kSymoff, F::kDso);
constexpr u32 kMemoryAccess = bits_of(F::kAddr, F::kDataSrc, F::kWeight, F::kInsLat, F::kPhysAddr,
                                      F::kDataPageSize, F::kCodePageSize);

u32 default_fields(u64 pmu_type, bool shows_stacks) {
  if (pmu_type == PERF_TYPE_TRACEPOINT) {
    return kTaskAndEvent | bits_of(F::kTrace) | (shows_stacks ? kLocation : 0);
  }
  return kTaskAndEvent | bits_of(F::kPeriod) | kLocation |
         (pmu_type == PERF_TYPE_RAW ? kMemoryAccess : 0);
}

u32 bit_named(std::string_view name) {
  const auto* found = std::ranges::find(kFieldNames, name);
  if (found == kFieldNames.end()) {
    throw UsageError("-F has no field '{}'; it has {}", name, fmt::join(kFieldNames, ", "));
  }
  return 1U << (found - kFieldNames.begin());
}

}  // namespace

void FieldChoice::apply(std::string_view option) {
  const bool has_kind = option.find(':') != std::string_view::npos;
  const std::string_view kind = has_kind ? take_until(option, ':') : "";
  if (has_kind && std::ranges::count(kKindNames, kind) == 0) {
    throw UsageError("-F takes hw, sw, trace, raw or break before ':', not '{}'", kind);
  }
  if (!has_kind && option.empty()) throw UsageError("-F needs at least one field");

  u32 listed = 0;
  u32 added = 0;
  u32 removed = 0;
  while (!option.empty()) {
    const std::string_view word = trimmed(take_until(option, ','));
    const bool has_sign = word.starts_with('+') || word.starts_with('-');
    (!has_sign ? listed : word[0] == '+' ? added : removed) |= bit_named(word.substr(has_sign));
  }
  const bool is_change = (added | removed) != 0;
  if (is_change && listed != 0) throw UsageError("-F takes a list or + and - changes, not both");

  for (size_t type = 0; type < by_pmu_type_.size(); ++type) {
    if (has_kind && kKindNames[type] != kind) continue;
    Choice& choice = by_pmu_type_[type];
    if (!is_change) choice = {.instead = listed};
    choice.added = (choice.added & ~removed) | added;
    choice.removed = (choice.removed & ~added) | removed;
  }
}

FieldSet FieldChoice::of(u64 pmu_type, bool shows_stacks) const {
  if (pmu_type >= by_pmu_type_.size()) pmu_type = PERF_TYPE_HARDWARE;
  const Choice& choice = by_pmu_type_[pmu_type];
  const u32 base = choice.instead.value_or(default_fields(pmu_type, shows_stacks));
  return {(base | choice.added) & ~choice.removed};
}

}  // namespace perfpipe::script
