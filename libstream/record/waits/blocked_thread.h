// These read what the kernel shows of a thread that waits. None of them stops or wakes it.
#pragma once

#include <optional>
#include <string>

#include "base/types.h"

namespace perfpipe::recorder {

struct ThreadId {
  i32 pid = -1;
  i32 tid = -1;
};

// On failure errno says why.
std::optional<std::string> read_thread_file(ThreadId thread, std::string_view name);

// A thread of the kernel has zeros here.
struct BlockedRegisters {
  u64 first_argument = 0;  // vfork keeps its return address in this register
  Address stack_pointer = 0;
  Address ip = 0;

  // `text` is a `syscall` file. It has no registers if the thread is running or could run.
  static std::optional<BlockedRegisters> parse(std::string_view text);
};

bool is_32_bit(ThreadId thread, const BlockedRegisters& registers);

// The copy ends early where the memory does.
std::string copy_stack(ThreadId thread, Address stack_pointer, size_t size);

// `root` is where the cgroups that perf events go by are mounted. The id is 0 if it is not known.
u64 cgroup_of(ThreadId thread, const std::string& root);

// This is how many nanoseconds the thread has spent on run queues in all its life.
std::optional<u64> run_delay_of(ThreadId thread);

}  // namespace perfpipe::recorder
