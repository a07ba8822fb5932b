#include "formats/perfdata/decode/sample_decoder.h"

#include "base/error.h"
#include "base/text.h"
#include "event/wait_events.h"
#include "formats/perfdata/decode/sample_details.h"

namespace perfpipe::perfdata {
namespace {

constexpr u64 kBranchCounters = u64{1} << 19;
constexpr u64 kBeforeInterruptRegisters =
    PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_TRANSACTION;
constexpr u64 kAfterInterruptRegisters = PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_CGROUP |
                                         PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_CODE_PAGE_SIZE;
constexpr u64 kLastDetails =
    kBeforeInterruptRegisters | PERF_SAMPLE_REGS_INTR | kAfterInterruptRegisters | PERF_SAMPLE_AUX;
constexpr u64 kAfterCallchain = PERF_SAMPLE_RAW | PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_REGS_USER |
                                PERF_SAMPLE_STACK_USER | kLastDetails;

CpuMode mode_of(const RawRecord& record) {
  const u16 mode = record.misc & PERF_RECORD_MISC_CPUMODE_MASK;
  return mode <= PERF_RECORD_MISC_GUEST_USER ? static_cast<CpuMode>(mode) : CpuMode::kUnknown;
}

// A killed recorder has not named the machine, but the set of all registers gives these two away.
std::string_view arch_with_registers(u64 mask) {
  constexpr u64 kVectorGranule = u64{1} << 46;
  constexpr u64 kLinkRegisterAlone = u64{1} << 30;
  if ((mask & ~kVectorGranule) == kAllArm64Registers || mask == kLinkRegisterAlone)
    return "aarch64";
  return mask == kAllX86Registers ? "x86_64" : "";
}

// Tells whether the bytes are exactly the fields that follow a branch stack.
bool ends_exactly(Cursor in, const Attr& attr) {
  const auto skip_registers = [&in](u64 mask) {
    if (in.read<u64>("abi") != 0) in.take_array(std::popcount(mask), sizeof(u64), "registers");
  };
  const auto skip_words = [&](u64 fields) {
    in.take_array(std::popcount(attr.sample_type & fields), sizeof(u64), "words");
  };
  try {
    if (attr.samples(PERF_SAMPLE_REGS_USER)) skip_registers(attr.sample_regs_user);
    if (attr.samples(PERF_SAMPLE_STACK_USER) && !in.take(in.read<u64>("size"), "stack").empty()) {
      in.read<u64>("used");
    }
    skip_words(kBeforeInterruptRegisters);
    if (attr.samples(PERF_SAMPLE_REGS_INTR)) skip_registers(attr.sample_regs_intr);
    skip_words(kAfterInterruptRegisters);
    if (attr.samples(PERF_SAMPLE_AUX)) in.take(in.read<u64>("size"), "AUX data");
  } catch (const Malformed&) {
    return false;
  }
  return in.empty();
}

}  // namespace

SampleDecoder::SampleDecoder(const EventTable& events, bool wants_details)
    : events_(events), wants_details_(wants_details) {}

void SampleDecoder::set_arch(std::string_view arch) {
  if (arch.empty()) return;
  abis_ = {abi_of(arch, PERF_SAMPLE_REGS_ABI_32), abi_of(arch, PERF_SAMPLE_REGS_ABI_64)};
}

void SampleDecoder::set_tracing_data(tracepoint::TracingData data) {
  tracepoints_ = std::make_unique<tracepoint::Tracepoints>(std::move(data));
}

void SampleDecoder::note(const Record& record) {
  const Stamp& stamp = record.stamp();
  if (record.is<Exit>()) {
    thread_counts_.erase(stamp.tid);
    later_threads_.erase(stamp.tid);
  } else if ((record.is<Fork>() || record.is<Comm>()) && stamp.pid != stamp.tid) {
    later_threads_.insert(stamp.tid);
  }
}

inline void SampleDecoder::read_callchain(Cursor& in) {
  const u64 count = in.read<u64>("callchain size");
  const char* entries = in.take_array(count, sizeof(u64), "callchain").data();
  if (in.order() == std::endian::native &&
      reinterpret_cast<uintptr_t>(entries) % alignof(u64) == 0) {
    sample_.callchain.emplace(reinterpret_cast<const u64*>(entries), count);
    return;
  }
  if (callchain_.size() < count) callchain_.resize(count);
  for (size_t i = 0; i < count; ++i) {
    callchain_[i] = load_in<u64>(in.order(), entries + i * sizeof(u64));
  }
  sample_.callchain.emplace(callchain_.data(), count);
}

Sample& SampleDecoder::decode(const RawRecord& record, const Event& event) {
  const Attr& attr = event.attr;
  const u64 has = attr.sample_type;
  Cursor in = record.body();
  Sample& sample = sample_;
  sample.reset();
  sample.event = event.name;
  sample.mode = mode_of(record);
  sample.exact_ip = (record.misc & PERF_RECORD_MISC_EXACT_IP) != 0;

  u64 id = 0;
  if ((has & PERF_SAMPLE_IDENTIFIER) != 0) id = in.read<u64>("identifier");
  if ((has & PERF_SAMPLE_IP) != 0) sample.ip = in.read<u64>("ip");
  if ((has & PERF_SAMPLE_TID) != 0) {
    sample.pid = in.read<i32>("pid");
    sample.tid = in.read<i32>("tid");
  }
  if ((has & PERF_SAMPLE_TIME) != 0) sample.time = in.read<u64>("time");
  if ((has & PERF_SAMPLE_ADDR) != 0) sample.addr = in.read<u64>("addr");
  if ((has & PERF_SAMPLE_ID) != 0) id = in.read<u64>("id");
  if (wants_details_ && id != 0) sample.details.add("id", id);
  if ((has & PERF_SAMPLE_STREAM_ID) != 0) {
    const u64 stream_id = in.read<u64>("stream_id");
    if (wants_details_) sample.details.add("stream_id", stream_id);
  }
  if ((has & PERF_SAMPLE_CPU) != 0) sample.cpu = in.split(sizeof(u64), "cpu").read<u32>("cpu");
  sample.period = (has & PERF_SAMPLE_PERIOD) != 0 ? in.read<u64>("period") : attr.period_or_freq;
  if ((has & PERF_SAMPLE_READ) != 0) read_counters(in, event, id);
  if ((has & PERF_SAMPLE_CALLCHAIN) != 0) read_callchain(in);
  if ((has & kAfterCallchain) != 0) read_rare_fields(in, attr);
  return sample;
}

void SampleDecoder::read_counters(Cursor& in, const Event& event, u64 id) {
  const auto optional = [&in, format = event.attr.read_format](u64 bit, const char* name) {
    return (format & bit) != 0 ? std::optional(in.read<u64>(name)) : std::nullopt;
  };
  const bool is_group = (event.attr.read_format & PERF_FORMAT_GROUP) != 0;
  const u64 first = in.read<u64>("read");
  const auto enabled = optional(PERF_FORMAT_TOTAL_TIME_ENABLED, "time_enabled");
  const auto running = optional(PERF_FORMAT_TOTAL_TIME_RUNNING, "time_running");
  if (wants_details_ && enabled) sample_.details.add("time_enabled", *enabled);
  if (wants_details_ && running) sample_.details.add("time_running", *running);

  counters_.clear();
  counter_keys_.clear();
  for (u64 member = 0; member < (is_group ? first : 1); ++member) {
    Counter& counter = counters_.emplace_back();
    counter.value = is_group ? in.read<u64>("read value") : first;
    counter.id = optional(PERF_FORMAT_ID, "read id");
    counter.lost = optional(PERF_FORMAT_LOST, "read lost");
    // Without ids, members follow their leader, and the sample must tell which of its copies it is.
    const Event* owner = counter.id ? events_.with_id(*counter.id) : nullptr;
    if (owner == nullptr) owner = events_.at(event.index + member);
    counter.event = owner != nullptr ? std::string_view(owner->name) : EventTable::kUnknownName;
    const u64 copy = id != 0 ? id : sample_.cpu.value_or(0);
    counter_keys_.push_back(counter.id.value_or(~((event.index + member) << 44 ^ copy)));
  }
  sample_.counters = counters_;
  // Each thread that inherits a counter has its own count under the same id.
  counts_per_thread_ = event.attr.has(Attr::Flag::kInherit);
}

void SampleDecoder::advance_counters() {
  Counts& counts = counts_per_thread_ ? thread_counts_[sample_.tid] : counts_;
  for (size_t i = 0; i < counters_.size(); ++i) {
    const u64 value = counters_[i].value.value_or(0);
    const u64 before = std::exchange(counts[counter_keys_[i]], value);
    counters_[i].delta = value >= before ? value - before : value;  // else it was reset
  }
}

void SampleDecoder::read_rare_fields(Cursor& in, const Attr& attr) {
  if (attr.samples(PERF_SAMPLE_RAW)) read_raw(in, attr);
  if (attr.samples(PERF_SAMPLE_BRANCH_STACK)) read_branches(in, attr);
  if (attr.samples(PERF_SAMPLE_REGS_USER)) read_registers(in, attr.sample_regs_user, sample_.regs);
  if (attr.samples(PERF_SAMPLE_STACK_USER)) read_user_stack(in);
  // The cgroup is no detail, but lies among them.
  if (attr.samples(wants_details_ ? kLastDetails : u64{PERF_SAMPLE_CGROUP}))
    read_last_details(in, attr);
}

void SampleDecoder::read_raw(Cursor& in, const Attr& attr) {
  const u32 size = in.read<u32>("raw size");
  if (sample_.event == kPerfOffCpuEvent) return read_wait(in.split(size, "raw"));
  const Bytes payload = in.take(size, "raw");
  if (!wants_details_) return;
  const bool is_described = attr.type == PERF_TYPE_TRACEPOINT && tracepoints_ &&
                            tracepoints_->describe(attr.config, payload, sample_.details);
  if (!is_described) sample_.details.add("raw", to_hex(payload));
}

// Newer versions of `perf record --off-cpu` write a wait from a BPF program. The sample's own
// fields are then those of whichever task left the CPU, and the wait is in the payload.
void SampleDecoder::read_wait(Cursor payload) {
  sample_.pid = payload.read<i32>("pid");
  sample_.tid = payload.read<i32>("tid");
  // The versions that began this have the two the wrong way round in a long wait.
  if (later_threads_.contains(sample_.pid)) std::swap(sample_.pid, sample_.tid);
  sample_.period = payload.read<u64>("period");
  read_callchain(payload);
  const std::span<const u64> chain = sample_.callchain.value_or(std::span<const u64>());
  const auto innermost = std::ranges::find_if_not(chain, is_context_marker);
  sample_.ip = innermost == chain.end() ? 0 : *innermost;
  sample_.mode = CpuMode::kUser;
}

void SampleDecoder::read_branches(Cursor& in, const Attr& attr) {
  constexpr size_t kEntrySize = 3 * sizeof(u64);
  const u64 count = in.read<u64>("branch count");
  if ((attr.branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX) != 0) {
    // An empty stack has the index if the PMU supplied the stack, and nothing tells whether it did.
    if (count != 0 || !ends_exactly(in, attr)) {
      const i64 index = in.read<i64>("hw_idx");
      if (wants_details_) sample_.details.add("hw_idx", index);
    }
  }
  const Bytes entries = in.take_array(count, kEntrySize, "branches");
  const bool has_counters = (attr.branch_sample_type & kBranchCounters) != 0;
  const Bytes counters = in.take_array(has_counters ? count : 0, sizeof(u64), "branch counters");
  if (!wants_details_) return;
  sample_.details.add("branches",
                      describe_branches(Cursor(entries, in.order()), Cursor(counters, in.order())));
}

void SampleDecoder::read_registers(Cursor& in, u64 mask, Registers& registers) const {
  const u64 abi = in.read<u64>("register ABI");
  if (abi == PERF_SAMPLE_REGS_ABI_NONE) return;
  registers.abi = abis_ ? (*abis_)[abi == PERF_SAMPLE_REGS_ABI_32 ? 0 : 1]
                        : abi_of(arch_with_registers(mask), abi);
  registers.mask = mask;
  const char* value = in.take_array(std::popcount(mask), sizeof(u64), "registers").data();
  for (; mask != 0; mask &= mask - 1, value += sizeof(u64)) {
    registers.values[std::countr_zero(mask)] = load_in<u64>(in.order(), value);
  }
}

void SampleDecoder::read_user_stack(Cursor& in) {
  const Bytes room = in.take(in.read<u64>("stack size"), "stack");
  sample_.user_stack = room.empty() ? room : room.substr(0, in.read<u64>("used stack size"));
}

void SampleDecoder::read_last_details(Cursor& in, const Attr& attr) {
  Fields& details = sample_.details;
  const auto number = [&](u64 field, const char* name) {
    if (attr.samples(field)) details.add(name, in.read<u64>(name));
  };
  const auto pattern = [&](u64 field, const char* name) {
    if (attr.samples(field)) details.add(name, Hex{in.read<u64>(name)});
  };

  if (attr.samples(PERF_SAMPLE_WEIGHT_STRUCT)) {
    const u64 word = in.read<u64>("weight");
    details.add("weight", static_cast<u32>(word));
    details.add("weight2", static_cast<u16>(word >> 32));
    details.add("weight3", static_cast<u16>(word >> 48));
  } else {
    number(PERF_SAMPLE_WEIGHT, "weight");
  }
  if (attr.samples(PERF_SAMPLE_DATA_SRC)) {
    const u64 word = in.read<u64>("data_src");
    details.add("data_src", Hex{word});
    if (Fields access = describe_data_source(word); !access.empty()) {
      details.add("mem", std::move(access));
    }
  }
  pattern(PERF_SAMPLE_TRANSACTION, "transaction");
  if (attr.samples(PERF_SAMPLE_REGS_INTR)) {
    Registers registers;
    read_registers(in, attr.sample_regs_intr, registers);
    if (!registers.empty()) details.add("regs_intr", describe_registers(registers));
  }
  pattern(PERF_SAMPLE_PHYS_ADDR, "phys_addr");
  if (attr.samples(PERF_SAMPLE_CGROUP)) sample_.cgroup = in.read<u64>("cgroup");
  number(PERF_SAMPLE_DATA_PAGE_SIZE, "data_page_size");
  number(PERF_SAMPLE_CODE_PAGE_SIZE, "code_page_size");
  if (attr.samples(PERF_SAMPLE_AUX)) {
    details.add("aux_size", in.take(in.read<u64>("AUX size"), "AUX data").size());
  }
}

}  // namespace perfpipe::perfdata
