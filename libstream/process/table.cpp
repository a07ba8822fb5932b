#include "process/table.h"

namespace perfpipe::process {
namespace {

// A task is still sampled on its way out, after its exit record. So it is forgotten only after
// this many others have exited.
constexpr size_t kExitsToRemember = 256;
constexpr size_t kObjectsBetweenSweeps = 1024;

}  // namespace

void Table::note(const Record& record) {
  const Stamp& stamp = record.stamp();
  // All tasks outside the recorder's pid namespace have this id, so it stands for none of them.
  if (stamp.pid == 0) return;
  if (const auto* mapping = record.as<Mapping>()) note(*mapping, stamp);
  if (const auto* comm = record.as<Comm>()) note(*comm, stamp);
  if (const auto* fork = record.as<Fork>()) note(*fork, stamp);
  if (const auto* lost = record.as<Lost>()) note(*lost);
  if (record.is<Exit>()) note_exit(stamp);
}

void Table::clear() {
  latest_ = nullptr;
  for (const auto& [pid, process] : std::exchange(processes_, {})) on_end_(pid);
}

Process& Table::find_or_add(i32 pid) {
  std::unique_ptr<Process>& process = processes_[pid];
  if (!process) {
    process = std::make_unique<Process>();
    process->pid = pid;
    process->has_lost_maps = is_losing_maps_;
  }
  return *process;
}

Thread& Table::thread(Process& process, i32 tid) {
  const auto [entry, is_new] = process.threads.try_emplace(tid);
  if (is_new) entry->second.comm = tid == 0 ? "swapper" : ":" + std::to_string(tid);
  return entry->second;
}

void Table::note(const Comm& comm, const Stamp& stamp) {
  Process& owner = comm.is_exec ? restart(stamp.pid, stamp.real_time()) : process(stamp.pid);
  owner.has_execed |= comm.is_exec;
  thread(owner, stamp.tid).comm = comm.name;
}

void Table::note(const Fork& fork, const Stamp& stamp) {
  // The maps and name of a task that was already running follow in records of their own.
  if (fork.is_synthesized) return;

  const i32 pid = stamp.pid;
  const i32 tid = stamp.tid;
  std::shared_ptr<AddressSpace> space;
  std::optional<std::string> comm;
  if (const auto parent = processes_.find(fork.parent_pid);
      parent != processes_.end() && fork.parent_pid != 0) {
    space = parent->second->space;
    const auto& threads = parent->second->threads;
    if (const auto forker = threads.find(fork.parent_tid); forker != threads.end()) {
      comm = forker->second.comm;
    }
  }
  const bool is_new_process = pid == tid && pid != fork.parent_pid;
  Process& owner = is_new_process ? restart(pid, stamp.real_time()) : process(pid);
  if (is_new_process && space) owner.space = space;
  owner.threads.erase(tid);
  Thread& child = thread(owner, tid);
  if (comm) child.comm = *comm;
}

// The recorder sends all maps again before it says that the loss is over.
void Table::note(const Lost& lost) {
  if (lost.kind != Lost::Kind::kTracking) return;
  is_losing_maps_ = lost.count != 0;
  for (const auto& [pid, process] : processes_) {
    process->has_lost_maps = is_losing_maps_;
    process->layout = ++serial_;
    if (is_losing_maps_) process->space = std::make_shared<AddressSpace>();
  }
}

void Table::note_exit(const Stamp& stamp) {
  const RecentExit exit{stamp.pid, stamp.tid, ++serial_};
  thread(process(exit.pid), exit.tid).exit_number = exit.number;
  recent_exits_.push_back(exit);
  if (recent_exits_.size() > kExitsToRemember) {
    forget(recent_exits_.front());
    recent_exits_.pop_front();
  }
}

void Table::note(const Mapping& mapping, const Stamp& stamp) {
  if (mapping.mode != CpuMode::kUser && mapping.mode != CpuMode::kUnknown) return;
  Process& owner = process(stamp.pid);
  if (owner.space.use_count() > 1) owner.space = std::make_shared<AddressSpace>(*owner.space);

  bool replaced = false;
  if (mapping.executable == (maps_ == Maps::kOfCode)) {
    const std::shared_ptr<const ObjectId> object = keep(mapping.object);
    const u64 pgoff = object->is_vdso() ? 0 : mapping.pgoff;
    replaced = owner.space->map(
        {mapping.start, mapping.end(), pgoff, object.get(), stamp.real_time(), object});
  } else {
    replaced = owner.space->unmap(mapping.start, mapping.end());
  }
  if (replaced) owner.layout = ++serial_;
}

std::shared_ptr<const ObjectId> Table::keep(const ObjectId& object) {
  // A machine that builds and runs programs all day never stops meeting new ones.
  if (objects_.size() >= 2 * objects_after_sweep_ + kObjectsBetweenSweeps) {
    erase_if(objects_, [](const auto& entry) { return entry.second.use_count() == 1; });
    objects_after_sweep_ = objects_.size();
  }
  std::shared_ptr<const ObjectId>& kept = objects_[object.key()];
  if (!kept) kept = std::make_shared<const ObjectId>(object);
  return kept;
}

Process& Table::restart(i32 pid, std::optional<u64> time) {
  erase(pid);
  Process& fresh = process(pid);
  fresh.started_at = time;
  return fresh;
}

void Table::forget(const RecentExit& exit) {
  const auto owner = processes_.find(exit.pid);
  if (owner == processes_.end()) return;
  auto& threads = owner->second->threads;
  const auto exited = threads.find(exit.tid);
  if (exited == threads.end() || exited->second.exit_number != exit.number) return;  // id reused
  threads.erase(exited);
  if (threads.empty()) erase(exit.pid);
}

void Table::erase(i32 pid) {
  latest_ = nullptr;
  if (processes_.erase(pid) > 0) on_end_(pid);
}

}  // namespace perfpipe::process
