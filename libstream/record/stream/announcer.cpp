#include "record/stream/announcer.h"

#include <sys/mman.h>

#include <algorithm>

#include "formats/perfdata/records.h"

namespace perfpipe::recorder {
namespace {

using perfdata::Trailer;

constexpr size_t kMapIdentity = 40;  // an offset in an MMAP2 record

bool is_living(const std::pair<const i32, process::Thread>& thread) {
  return thread.second.exit_number == 0;
}

Mapping mapping_of(i32 pid, const process::Region& region, bool executable) {
  return {.pid = pid,
          .start = region.start,
          .size = region.end - region.start,
          .pgoff = region.pgoff,
          .executable = executable,
          .object = *region.object};
}

// A 32-bit process has another image.
bool is_own_vdso(const Mapping& mapping) {
  return mapping.object.is_vdso() && mapping.start > UINT32_MAX;
}

}  // namespace

Announcer::Announcer(std::string& frames, Keeper* keeper, Options options)
    : frames_(frames),
      keeper_(keeper),
      options_(std::move(options)),
      code_([this](i32 pid) { heard_.erase(pid); }) {
  if (options_.sampling.data_addresses && (options_.is_on_demand || options_.has_pieces)) {
    data_.emplace([](i32) {}, process::Table::Maps::kOfData);
  }
}

Record Announcer::decode(const RawRecord& raw) const {
  return perfdata::decode_kernel_record(raw, layout_.event_of(raw));
}

void Announcer::take(const RawRecord& raw, bool has_room) {
  // Programs map data by the thousand, so such records are not decoded without need.
  if (is_data_map(raw) && !data_) {
    if (has_room) copy(raw);
    return;
  }
  const Record record = decode(raw);
  const bool is_heard_of = heard_.contains(record.stamp().pid);
  if (data_) data_->note(record);
  if (!is_data_map(raw)) {
    moved_text_.note(record, code_);
    code_.note(record);
  }
  const bool is_for_later = record.is<Mapping>() && (options_.is_on_demand || is_data_map(raw));
  if (keeper_ != nullptr && !is_for_later) keeper_->note(record, code_);
  if (!has_room) return;
  options_.is_on_demand ? hold_back(raw, record, is_heard_of) : pass_on(raw, record);
}

// The kernel has an id for each thread and CPU, which can be more than an attr record holds.
void Announcer::copy(const RawRecord& raw) {
  frames_.append(raw.bytes.substr(0, id_offset(raw))).append(bytes_of(&options_.event_id));
}

void Announcer::pass_on(const RawRecord& raw, const Record& record) {
  const size_t start = frames_.size();
  copy(raw);
  const auto* mapping = record.as<Mapping>();
  if (mapping == nullptr || !mapping->executable) return;
  if (is_own_vdso(*mapping)) identify_vdso(start);
  const Stamp& stamp = record.stamp();
  write_data_segments(*mapping, {stamp.pid, stamp.tid, stamp.time.value_or(0), options_.event_id});
}

// A process may have left the cgroup, so only its next sample releases names and paths.
void Announcer::hold_back(const RawRecord& raw, const Record& record, bool is_heard_of) {
  const Stamp& stamp = record.stamp();
  if (const auto* fork = record.as<Fork>(); fork != nullptr && !fork->is_synthesized) {
    const auto parent = heard_.find(fork->parent_pid);
    if (parent == heard_.end() || parent->second.maps_until == 0) return;
    heard_[stamp.pid].threads.erase(stamp.tid);
    return copy(raw);
  }
  if (!is_heard_of) return;
  if (record.is<Exit>()) copy(raw);
  Heard& heard = heard_[stamp.pid];
  if (record.is<Mapping>()) {
    heard.lacks_maps = true;
    heard.maps_until = std::min(heard.maps_until, stamp.time.value_or(0));  // It may be backdated.
    return;
  }
  heard.threads.erase(stamp.tid);
  if (const auto* comm = record.as<Comm>(); comm != nullptr && comm->is_exec) {
    writer_.comm(fmt::format(":{}", stamp.tid),
                 {stamp.pid, stamp.tid, stamp.time.value_or(0), options_.event_id}, true);
  }
}

void Announcer::catch_up(const Trailer& thread) {
  Heard& heard = heard_[thread.pid];
  if (heard.threads.insert(thread.tid).second) write_thread(thread);
  if (!std::exchange(heard.lacks_maps, false)) return;
  const size_t start = frames_.size();
  write_maps(thread, std::exchange(heard.maps_until, thread.time));
  if (keeper_ == nullptr) return;
  for_each_record(Bytes(frames_).substr(start), [&](const RawRecord& map) {
    if (!is_data_map(map)) keeper_->note(decode(map), code_);
  });
}

void Announcer::write_thread(const Trailer& thread) {
  writer_.comm(process::Table::thread(code_.process(thread.pid), thread.tid).comm, thread);
}

void Announcer::write_maps(const Trailer& thread, u64 since) {
  if (data_) {
    for (const auto& [end, region] : data_->process(thread.pid).space->by_end()) {
      if (region.mapped_at.value_or(0) < since) continue;
      writer_.mmap2(mapping_of(thread.pid, region, false), PROT_READ, MAP_PRIVATE, thread);
    }
  }
  for (const auto& [end, region] : code_of(thread.pid).by_end()) {
    if (region.mapped_at.value_or(0) < since) continue;
    const Mapping mapping = mapping_of(thread.pid, region, true);
    const size_t start = frames_.size();
    writer_.mmap2(mapping, PROT_READ | PROT_EXEC, MAP_PRIVATE, thread);
    if (is_own_vdso(mapping)) identify_vdso(start);
    write_data_segments(mapping, thread);
  }
}

void Announcer::write_data_segments(const Mapping& code, const Trailer& thread) {
  const Sampling& sampling = options_.sampling;
  if (sampling.call_graph != CallGraph::kStackCopy || sampling.data_addresses) return;
  for (const auto& [data, protection, flags] : data_segments_.around(code, thread.tid)) {
    // It may have been no loader that mapped the code, and then a guess must replace nothing.
    const process::Region* next = code_of(thread.pid).next(data.start);
    const bool is_taken = next != nullptr && next->start < data.end() &&
                          !(next->start == code.start && data.end() <= next->end);
    if (!is_taken) writer_.mmap2(data, protection, flags, thread);
  }
}

// The kernel gives build ids for files only. A record of the id by name would do for us, but perf
// would then look for a file called [vdso] and stop unwinding there.
void Announcer::identify_vdso(size_t offset) {
  const Bytes id = options_.vdso.bytes().substr(0, BuildId::kRecordedSize);
  if (id.empty()) return;
  auto header = load<perf_event_header>(&frames_[offset]);
  header.misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
  std::memcpy(&frames_[offset], &header, sizeof header);
  char* identity = &frames_[offset + kMapIdentity];
  identity[0] = static_cast<char>(id.size());
  std::memcpy(identity + 4, id.data(), id.size());
}

void Announcer::restore_moved_text(u64 time, bool has_room) {
  moved_text_.check(time, [&](const ProcMap& map, u64 since) {
    std::string frame;
    perfdata::Writer(frame, common_sample_type(options_.sampling))
        .mmap2(map.mapping, map.protection, map.flags, {map.mapping.pid, map.mapping.pid, since});
    take(native_record(frame), has_room);
  });
}

void Announcer::start_over(u64 time) {
  heard_.clear();
  if (options_.is_on_demand) return;
  for (const i32 pid : living_processes()) {
    for (const auto& thread : code_.process(pid).threads) {
      if (is_living(thread))
        writer_.comm(thread.second.comm, {pid, thread.first, time, options_.event_id});
    }
    write_maps({pid, pid, time, options_.event_id}, 0);
  }
}

void Announcer::forget_all() {
  code_.clear();
  if (data_) data_->clear();
}

std::set<i32> Announcer::living_processes() const {
  std::set<i32> pids;
  for (const auto& [pid, process] : code_.processes()) {
    if (pid > 0 && std::ranges::any_of(process->threads, is_living)) pids.insert(pid);
  }
  return pids;
}

}  // namespace perfpipe::recorder
