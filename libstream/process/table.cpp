#include "process/table.h"

#include <limits>

namespace perfpipe::process {
namespace {

// A task is still sampled on its way out, after its exit record. So it is forgotten only after
// this many others have exited.
constexpr size_t kExitsToRemember = 256;

// What was read from /proc at the start has no time.
std::optional<u64> time_of(const Record& record) {
  const auto time = record["time"].to_u64();
  return time == 0 ? std::nullopt : time;
}

}  // namespace

void Table::note(const Record& record) {
  if (const auto mapping = Mapping::from(record)) {
    note_mapping(*mapping, time_of(record));
  } else if (record.type == "comm") {
    note_comm(record);
  } else if (record.type == "fork") {
    note_fork(record);
  } else if (record.type == "exit") {
    note_exit(record);
  } else if (record.type == "header") {
    for (const auto& entry : processes_) on_end_(entry.first);
    processes_.clear();
    recent_exits_.clear();
  }
}

Process& Table::process(i32 pid) {
  std::unique_ptr<Process>& process = processes_[pid];
  if (!process) {
    process = std::make_unique<Process>();
    process->pid = pid;
  }
  return *process;
}

Thread& Table::thread(Process& process, i32 tid) {
  const auto [entry, is_new] = process.threads.try_emplace(tid);
  if (is_new) entry->second.comm = tid == 0 ? "swapper" : ":" + std::to_string(tid);
  return entry->second;
}

void Table::note_comm(const Record& record) {
  const i32 pid = record.task_id("pid");
  const bool is_exec = record["exec"].is_true();
  Process& owner = is_exec ? restart(pid, time_of(record)) : process(pid);
  owner.has_execed |= is_exec;
  thread(owner, record.task_id("tid")).comm = record["comm"].text();
}

void Table::note_fork(const Record& record) {
  const i32 pid = record.task_id("pid");
  const i32 tid = record.task_id("tid");
  // The maps and name of a task that was already running follow in records of their own.
  if (record["synthesized"].is_true()) return;

  std::shared_ptr<AddressSpace> space;
  std::optional<std::string> comm;
  if (const auto parent = processes_.find(record.task_id("ppid")); parent != processes_.end()) {
    space = parent->second->space;
    const auto& threads = parent->second->threads;
    if (const auto forker = threads.find(record.task_id("ptid")); forker != threads.end()) {
      comm = forker->second.comm;
    }
  }
  const bool is_new_process = pid == tid && pid != record.task_id("ppid");
  Process& owner = is_new_process ? restart(pid, time_of(record)) : process(pid);
  if (is_new_process && space) owner.space = space;
  owner.threads.erase(tid);
  Thread& child = thread(owner, tid);
  if (comm) child.comm = *comm;
}

void Table::note_exit(const Record& record) {
  const Exit exit{record.task_id("pid"), record.task_id("tid"), ++serial_};
  thread(process(exit.pid), exit.tid).exit_number = exit.number;
  recent_exits_.push_back(exit);
  if (recent_exits_.size() > kExitsToRemember) {
    forget(recent_exits_.front());
    recent_exits_.pop_front();
  }
}

void Table::note_mapping(const Mapping& mapping, std::optional<u64> time) {
  if (mapping.mode != CpuMode::kUser && mapping.mode != CpuMode::kUnknown) return;
  Process& owner = process(mapping.pid);
  if (owner.space.use_count() > 1) owner.space = std::make_shared<AddressSpace>(*owner.space);
  const Address end =
      mapping.start + std::min(mapping.size, std::numeric_limits<u64>::max() - mapping.start);

  bool replaced = false;
  if (mapping.executable) {
    std::unique_ptr<ObjectId>& object = objects_[mapping.object.key()];
    if (!object) object = std::make_unique<ObjectId>(mapping.object);
    const u64 pgoff = object->is_vdso() ? 0 : mapping.pgoff;
    replaced = owner.space->map({mapping.start, end, pgoff, object.get(), time});
  } else {
    replaced = owner.space->unmap(mapping.start, end);
  }
  if (replaced) owner.layout = ++serial_;
}

Process& Table::restart(i32 pid, std::optional<u64> time) {
  if (processes_.erase(pid) > 0) on_end_(pid);
  Process& fresh = process(pid);
  fresh.started_at = time;
  return fresh;
}

void Table::forget(const Exit& exit) {
  const auto owner = processes_.find(exit.pid);
  if (owner == processes_.end()) return;
  auto& threads = owner->second->threads;
  const auto exited = threads.find(exit.tid);
  if (exited == threads.end() || exited->second.exit_number != exit.number) return;  // id reused
  threads.erase(exited);
  if (!threads.empty()) return;
  processes_.erase(owner);
  on_end_(exit.pid);
}

}  // namespace perfpipe::process
