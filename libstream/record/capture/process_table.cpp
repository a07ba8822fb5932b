#include "record/capture/process_table.h"

#include "base/cursor.h"

namespace perfpipe::capture {

void ProcessTable::note(const RingRecord& record) {
  switch (record.type()) {
    case PERF_RECORD_MMAP2:
      if (!record.is_data_map()) note_map(record);
      break;
    case PERF_RECORD_COMM:
      if ((record.misc() & PERF_RECORD_MISC_COMM_EXEC) != 0) note_exec(record.source().pid);
      break;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT: note_task(record); break;
    default: break;
  }
}

const CodeMap& ProcessTable::code_of(i32 pid) const {
  const auto found = processes_.find(pid);
  return found == processes_.end() ? no_code_ : found->second.code;
}

void ProcessTable::note_map(const RingRecord& record) {
  Cursor body(record.body());
  Mapping mapping;
  mapping.pid = body.read<i32>("pid");
  const i32 tid = body.read<i32>("tid");
  mapping.start = body.read<u64>("start");
  mapping.size = body.read<u64>("length");
  mapping.pgoff = body.read<u64>("offset");
  processes_[mapping.pid].code.add(mapping.start, mapping.start + mapping.size);
  if (keeper_ == nullptr) return;

  Cursor identity = body.split(24, "identity");
  if ((record.misc() & PERF_RECORD_MISC_MMAP_BUILD_ID) != 0) {
    const u8 size = identity.take(4, "build id size").front();
    mapping.object.build_id = BuildId(identity.take(size, "build id"));
  } else {
    mapping.object.inode = Inode{identity.read<u32>("major"), identity.read<u32>("minor"),
                                 identity.read<u64>("inode"), identity.read<u64>("generation")};
  }
  mapping.object.path = record.map_path();
  keeper_->on_map(std::move(mapping), tid, record.source().time);
}

void ProcessTable::note_exec(i32 pid) {
  processes_[pid] = {{}, {pid}};
  if (keeper_ != nullptr) keeper_->on_image_end(pid);
}

void ProcessTable::note_task(const RingRecord& record) {
  Cursor body(record.body());
  const i32 pid = body.read<i32>("pid");
  const i32 parent = body.read<i32>("ppid");
  const i32 tid = body.read<i32>("tid");
  if (record.type() == PERF_RECORD_EXIT) {
    HashSet<i32>& threads = processes_[pid].threads;
    threads.erase(tid);
    if (!threads.empty()) return;
    processes_.erase(pid);
    if (keeper_ != nullptr) keeper_->on_image_end(pid);
    return;
  }
  if (pid != parent && (record.misc() & PERF_RECORD_MISC_FORK_EXEC) == 0) {
    processes_.insert_or_assign(pid, Process{code_of(parent), {}});
    if (keeper_ != nullptr) keeper_->on_fork(parent, pid);
  }
  processes_[pid].threads.insert(tid);
}

}  // namespace perfpipe::capture
