#include "record/stream/kernel_code.h"

#include <sys/mman.h>

#include "event/cpu_mode.h"
#include "record/host/bpf_programs.h"
#include "record/host/kernel_maps.h"

namespace perfpipe::recorder {
namespace {

// A look takes about a millisecond. Known code is looked at again, since other code may replace it.
constexpr u64 kPauseForNewCode = 20'000'000;
constexpr u64 kPauseForKnownCode = 1'000'000'000;
constexpr size_t kMostStrays = 4096;

}  // namespace

// A program may be gone by the time that its samples are read. Modules are in the preamble.
KernelCode::KernelCode() {
  for (const Ksymbol& function : bpf_functions()) {
    by_end_[function.start + function.size] = {function.start, function.name, function};
  }
}

void KernelCode::introduce(const RawRecord& sample, const perf_event_attr& attr, u64 event_id,
                           perfdata::Writer& writer) {
  if ((sample.misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_KERNEL) return;
  if (!text_) text_ = kernel_maps().front();
  if (text_->start == 0) return;  // Addresses are hidden from this user.
  const perfdata::Trailer trailer{.tid = 0, .time = time_of(sample), .event_id = event_id};
  introduce(ip_of(sample), trailer, writer);
  if ((attr.sample_type & PERF_SAMPLE_CALLCHAIN) == 0) return;
  Cursor chain(sample.bytes.substr(chain_offset(attr.sample_type)));
  for (u64 left = chain.read<u64>("chain length"); left > 0; --left) {
    const Address address = chain.read<u64>("call chain");
    if (address == kKernelMarker) continue;
    if (is_context_marker(address)) break;
    introduce(address, trailer, writer);
  }
}

void KernelCode::introduce(Address address, const perfdata::Trailer& trailer,
                           perfdata::Writer& writer) {
  if (address - text_->start < text_->size) return;
  const bool is_new = find(address) == nullptr && !strays_.contains(address);
  const u64 pause = is_new ? kPauseForNewCode : kPauseForKnownCode;
  if (!last_look_ || trailer.time >= *last_look_ + pause) {
    const Entry* known = find(address);
    std::optional<Entry> earlier = known != nullptr ? std::optional(*known) : std::nullopt;
    look(trailer.time);
    if (strays_.size() > kMostStrays) strays_.clear();
    if (find(address) == nullptr) {
      strays_.insert(address);
      if (earlier) write(*earlier, trailer, writer);
    }
  }
  if (Entry* entry = find(address)) write(*entry, trailer, writer);
}

void KernelCode::write(Entry& entry, const perfdata::Trailer& trailer, perfdata::Writer& writer) {
  if (std::exchange(entry.is_written, true)) return;
  if (const auto* module = std::get_if<Mapping>(&entry.code)) {
    writer.mmap2(*module, PROT_READ | PROT_EXEC, MAP_PRIVATE, trailer);
  } else {
    writer.bpf_symbol(std::get<Ksymbol>(entry.code), trailer);
  }
}

KernelCode::Entry* KernelCode::find(Address address) {
  const auto next = by_end_.upper_bound(address);
  return next != by_end_.end() && next->second.start <= address ? &next->second : nullptr;
}

void KernelCode::look(u64 time) {
  last_look_ = time;
  const std::map<Address, Entry> earlier = std::exchange(by_end_, {});
  const auto add = [&](Address end, Entry entry) {
    const auto old = earlier.find(end);
    entry.is_written = old != earlier.end() && old->second.is_written &&
                       old->second.start == entry.start && old->second.name == entry.name;
    by_end_.emplace(end, std::move(entry));
  };
  for (const Mapping& module : module_maps()) {
    add(module.end(), {module.start, module.object.key(), module});
  }
  for (const Ksymbol& function : bpf_functions()) {
    add(function.start + function.size, {function.start, function.name, function});
  }
}

void KernelCode::start_over() {
  for (auto& [end, entry] : by_end_) entry.is_written = false;
}

}  // namespace perfpipe::recorder
