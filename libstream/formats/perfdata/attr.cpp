#include "formats/perfdata/attr.h"

#include <linux/hw_breakpoint.h>

#include <array>

#include "base/error.h"
#include "formats/perfdata/names.h"
#include "formats/perfdata/raw_record.h"

namespace perfpipe::perfdata {
namespace {

constexpr u32 kLongestKnown = 144;
constexpr unsigned kPreciseIpBit = 15;

// The two gaps are precise_ip.
constexpr Names kFlags{
    "disabled inherit pinned exclusive exclude_user exclude_kernel exclude_hv exclude_idle mmap "
    "comm freq inherit_stat enable_on_exec task watermark - - mmap_data sample_id_all "
    "exclude_host exclude_guest exclude_callchain_kernel exclude_callchain_user mmap2 comm_exec "
    "use_clockid context_switch write_backward namespaces ksymbol bpf_event aux_output cgroup "
    "text_poke build_id inherit_thread remove_on_exec sigtrap defer_callchain defer_output"};
constexpr Names kSampleFields{
    "ip tid time addr read callchain id cpu period stream_id raw branch_stack regs_user "
    "stack_user weight data_src identifier transaction regs_intr phys_addr aux cgroup "
    "data_page_size code_page_size weight_struct"};
constexpr Names kReadFields{"total_time_enabled total_time_running id group lost"};
constexpr Names kBranchFilters{
    "user kernel hv any any_call any_return ind_call abort_tx in_tx no_tx cond call_stack "
    "ind_jump call no_flags no_cycles type_save hw_index priv_save counters"};

constexpr Names kHardwareEvents{
    "cycles instructions cache-references cache-misses branches branch-misses bus-cycles "
    "stalled-cycles-frontend stalled-cycles-backend ref-cycles"};
constexpr Names kSoftwareEvents{
    "cpu-clock task-clock page-faults context-switches cpu-migrations minor-faults major-faults "
    "alignment-faults emulation-faults dummy bpf-output cgroup-switches"};
constexpr Names kCaches{"L1-dcache L1-icache LLC dTLB iTLB branch node"};
constexpr Names kCacheAccesses{"loads stores prefetches"};
constexpr Names kCacheMisses{"load-misses store-misses prefetch-misses"};

std::string cache_event_name(u32 config) {
  const std::string_view cache = kCaches[config & 0xff];
  const std::string_view what =
      (config >> 16 == 0 ? kCacheAccesses : kCacheMisses)[config >> 8 & 0xff];
  return cache.empty() || what.empty() ? "" : fmt::format("{}-{}", cache, what);
}

// The name is empty if the event has no generic one.
std::string generic_name(const Attr& attr) {
  // On machines with two kinds of core, the upper half of a hardware config picks the PMU.
  const auto lower_config = static_cast<u32>(attr.config);
  switch (attr.type) {
    case PERF_TYPE_HARDWARE: return std::string(kHardwareEvents[lower_config]);
    case PERF_TYPE_SOFTWARE: return std::string(kSoftwareEvents[attr.config]);
    case PERF_TYPE_HW_CACHE: return cache_event_name(lower_config);
    case PERF_TYPE_RAW: return fmt::format("r{:x}", attr.config);
    case PERF_TYPE_TRACEPOINT: return fmt::format("tracepoint/config={}/", attr.config);
    case PERF_TYPE_BREAKPOINT:
      return fmt::format("mem:{:#x}:{}{}{}", attr.config1,
                         (attr.bp_type & HW_BREAKPOINT_R) != 0 ? "r" : "",
                         (attr.bp_type & HW_BREAKPOINT_W) != 0 ? "w" : "",
                         (attr.bp_type & HW_BREAKPOINT_X) != 0 ? "x" : "");
    default: return "";
  }
}

std::string modifiers(const Attr& attr) {
  std::string letters;
  if (!attr.has(Attr::Flag::kExcludeKernel)) letters += 'k';
  if (!attr.has(Attr::Flag::kExcludeUser)) letters += 'u';
  if (!attr.has(Attr::Flag::kExcludeHypervisor)) letters += 'h';
  if (letters == "kuh") letters.clear();
  letters.append(attr.precise_ip, 'p');
  if (attr.has(Attr::Flag::kExcludeHost)) letters += 'G';
  return letters;
}

}  // namespace

u32 Attr::size_at(Cursor in) {
  in.take(sizeof(u32), "attr type");
  const u32 size = in.read<u32>("attr size");
  return size == 0 ? PERF_ATTR_SIZE_VER0 : size;
}

Attr Attr::parse(Cursor in) {
  if (in.remaining() < PERF_ATTR_SIZE_VER0) {
    throw Malformed(in.offset(), "an attr of {} bytes is shorter than any kernel's",
                    in.remaining());
  }
  Attr attr;
  attr.size = static_cast<u32>(in.remaining());
  std::array<char, kLongestKnown> extended{};
  in.rest().copy(extended.data(), extended.size());
  in = Cursor({extended.data(), extended.size()}, in.order());
  const auto next = [&in]<class T>(T& field) { field = in.read<T>("attr"); };

  next(attr.type);
  in.take(sizeof(u32), "attr size");
  next(attr.config);
  next(attr.period_or_freq);
  next(attr.sample_type);
  next(attr.read_format);
  const u64 bit_fields = in.read<u64>("attr flags");
  for (unsigned bit = 0; bit < 64; ++bit) {
    attr.flags |= bit_field(bit_fields, bit, 1, in.order()) << bit;
  }
  attr.precise_ip = static_cast<u32>(bit_field(bit_fields, kPreciseIpBit, 2, in.order()));
  next(attr.wakeup);
  next(attr.bp_type);
  next(attr.config1);
  next(attr.config2);
  next(attr.branch_sample_type);
  next(attr.sample_regs_user);
  next(attr.sample_stack_user);
  next(attr.clockid);
  next(attr.sample_regs_intr);
  next(attr.aux_watermark);
  next(attr.sample_max_stack);
  in.take(sizeof(u16), "attr padding");
  next(attr.aux_sample_size);
  next(attr.aux_action);
  next(attr.sig_data);
  next(attr.config3);
  next(attr.config4);
  return attr;
}

std::string Attr::usual_name() const {
  std::string name = generic_name(*this);
  if (name.empty()) name = fmt::format("pmu{}/config={:#x}/", type, config);
  const std::string letters = modifiers(*this);
  if (!letters.empty() && !name.ends_with('/')) name += ':';
  return name + letters;
}

void Attr::describe(Fields& fields) const {
  const auto number = [&fields](const char* name, u64 value) {
    if (value != 0) fields.add(name, value);
  };
  const auto pattern = [&fields](const char* name, u64 bits) {
    if (bits != 0) fields.add(name, Hex{bits});
  };
  const bool is_breakpoint = type == PERF_TYPE_BREAKPOINT;

  fields.add(has(Flag::kFreq) ? "freq" : "period", period_or_freq);
  fields.add("sample_type", kSampleFields.of_bits(sample_type));
  fields.add("pmu_type", type);
  fields.add("config", Hex{config});
  fields.add("size", size);
  fields.add("precise_ip", precise_ip);
  if (read_format != 0) fields.add("read_format", kReadFields.of_bits(read_format));
  for (unsigned bit = 0; bit < 64; ++bit) {
    const auto flag = static_cast<Flag>(bit);
    if (has(flag) && flag != Flag::kFreq && !kFlags[bit].empty()) fields.add(kFlags[bit], true);
  }
  number("wakeup", wakeup);
  number("bp_type", bp_type);
  pattern(is_breakpoint ? "bp_addr" : "config1", config1);
  is_breakpoint ? number("bp_len", config2) : pattern("config2", config2);
  pattern("config3", config3);
  pattern("config4", config4);
  if (branch_sample_type != 0) {
    fields.add("branch_sample_type", kBranchFilters.of_bits(branch_sample_type));
  }
  pattern("sample_regs_user", sample_regs_user);
  pattern("sample_regs_intr", sample_regs_intr);
  number("sample_stack_user", sample_stack_user);
  number("sample_max_stack", sample_max_stack);
  if (has(Flag::kUseClockid)) fields.add("clockid", clockid);
  number("aux_watermark", aux_watermark);
  number("aux_sample_size", aux_sample_size);
  number("aux_action", aux_action);
  pattern("sig_data", sig_data);
}

}  // namespace perfpipe::perfdata
