#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <string>

#include "base/hash.h"
#include "event/record.h"
#include "process/address_space.h"

namespace perfpipe::process {

struct Thread {
  std::string comm;
  u64 exit_number = 0;  // 0 while it lives
};

struct Process {
  i32 pid = -1;
  // Shared with the parent until either maps something.
  std::shared_ptr<AddressSpace> space = std::make_shared<AddressSpace>();
  // Changes whenever an address that had a region may have come to mean something else.
  u64 layout = 0;
  std::optional<u64> started_at;  // by its last fork or exec
  bool has_execed = false;
  bool has_lost_maps = false;  // so `space` may hold what has since been replaced
  HashMap<i32, Thread> threads;
};

// Threads and address spaces as they are at the current point of a recording.
class Table {
 public:
  enum class Maps : u8 { kOfCode, kOfData };

  // `on_end` is called when a process is replaced by exec or pid reuse, or is forgotten.
  explicit Table(
      std::function<void(i32 pid)> on_end = [](i32) {}, Maps maps = Maps::kOfCode)
      : on_end_(std::move(on_end)), maps_(maps) {}

  // Follows comm, fork, exit, lost and user-space map records.
  void note(const Record& record);
  const HashMap<i32, std::unique_ptr<Process>>& processes() const { return processes_; }
  // Forgets every process.
  void clear();

  // These make up one that was never announced. References last until the next record.
  Process& process(i32 pid) {
    if (latest_ == nullptr || latest_->pid != pid) latest_ = &find_or_add(pid);
    return *latest_;
  }
  static Thread& thread(Process& process, i32 tid);

 private:
  struct RecentExit {
    i32 pid;
    i32 tid;
    u64 number;
  };

  Process& find_or_add(i32 pid);
  void erase(i32 pid);
  void note(const Comm& comm, const Stamp& stamp);
  void note(const Fork& fork, const Stamp& stamp);
  void note(const Mapping& mapping, const Stamp& stamp);
  void note(const Lost& lost);
  void note_exit(const Stamp& stamp);
  Process& restart(i32 pid, std::optional<u64> time);
  void forget(const RecentExit& exit);
  std::shared_ptr<const ObjectId> keep(const ObjectId& object);

  std::function<void(i32)> on_end_;
  Maps maps_;
  HashMap<i32, std::unique_ptr<Process>> processes_;
  Process* latest_ = nullptr;  // Several stages ask for the process of each sample.
  StringMap<std::shared_ptr<const ObjectId>> objects_;
  std::deque<RecentExit> recent_exits_;
  size_t objects_after_sweep_ = 0;
  u64 serial_ = 0;
  bool is_losing_maps_ = false;
};

}  // namespace perfpipe::process
