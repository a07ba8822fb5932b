// Generated code, and the files that list it, belong to one life of one process image. An exec or
// the reuse of a pid starts another, and a fork starts one that inherits.
#pragma once

#include <functional>
#include <memory>

#include "process/table.h"
#include "runtimes/runtime.h"

namespace perfpipe::jit {

class Lists;

// Its times are on the recording's clock.
struct Life {
  enum class End : u8 { kNotYet, kExit, kReplaced };

  i32 pid = -1;
  std::optional<u64> started_at;  // none if it was running before the recording
  End end = End::kNotYet;
  std::optional<u64> ended_at;
  bool follows_namesake = false;  // an earlier life with this pid generated code too
  std::shared_ptr<Life> parent;
  u32 generation = 0;  // how many ancestors it has

  const runtimes::Runtime* runtime = nullptr;
  std::optional<Mapping> jitdump;  // a runtime announces it by mapping it
  // This is all memory that has held generated code, which lies between the two bounds.
  process::AddressSpace generated;
  Address lowest = ~Address{0};
  Address highest = 0;

  std::shared_ptr<Lists> lists;  // what has been read for it so far: see lists.h

  bool may_have_lists() const { return highest != 0 || jitdump; }
  bool may_have_generated(Address address) const {
    return address >= lowest && address < highest && generated.find(address) != nullptr;
  }
};

// This follows the lives of the processes that have generated code, or have loaded a runtime.
class Lives {
 public:
  using Observer = std::function<void(const std::shared_ptr<Life>&)>;

  struct Hooks {
    // .NET runs code out of files that are not ELF, and names it in its lists. This is asked about
    // executable files that have no build id and are not named as libraries are.
    std::function<bool(const Mapping&)> is_foreign_code;
    Observer on_code = {};  // when a life first may have lists, and when it maps its jitdump
    Observer on_end = {};
  };

  explicit Lives(Hooks hooks) : hooks_(std::move(hooks)) {}

  // `processes` must have seen the record already.
  void note(const Record& record, process::Table& processes);

  // The result is empty for any other process.
  const std::shared_ptr<Life>& find(i32 pid) const {
    const auto known = lives_.empty() ? lives_.end() : lives_.find(pid);
    return known == lives_.end() ? none_ : known->second;
  }
  const std::shared_ptr<Life>& find_or_begin(const process::Process& process);

 private:
  void note(const Mapping& mapping, const process::Process& process);
  void note_new_process(const Stamp& stamp, const Fork& fork);
  void note_exit(const Stamp& stamp, const process::Process& process);
  void replace(const Stamp& stamp);
  void end(const std::shared_ptr<Life>& life, Life::End how, const Stamp& stamp) const;

  Hooks hooks_;
  HashMap<i32, std::shared_ptr<Life>> lives_;
  std::deque<std::shared_ptr<Life>> exited_;
  HashSet<i32> pids_with_code_;  // of lives that have ended
  std::shared_ptr<Life> none_;
};

// Whether the mapped file is known not to be ELF.
bool is_foreign_code(const Mapping& mapping, const std::string& symfs);

}  // namespace perfpipe::jit
