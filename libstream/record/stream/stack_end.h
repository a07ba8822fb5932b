// The kernel copies a fixed length from the stack pointer up, which runs on into whatever lies
// above the stack. The maps cannot tell where that begins: the environment shares the main stack's
// map, neighbouring maps merge, stacks can be on the heap, and /proc is gone with the process. But
// whoever sets up a stack leaves a structure at its end, and the copy shows that.
#pragma once

#include <algorithm>

#include "base/types.h"

namespace perfpipe::recorder {

// A copy is part of a process's memory, read in 64-bit words.
struct StackCopy {
  static constexpr size_t kWord = sizeof(u64);

  Address start = 0;
  Bytes bytes;
  bool is_arm64 = false;  // rather than x86-64

  Address end() const { return start + bytes.size(); }
  // These three are for scans, and go by the aligned words that the copy holds whole.
  size_t word_count() const {
    return (bytes.size() - std::min(bytes.size(), -start % kWord)) / kWord;
  }
  size_t offset_of(size_t index) const { return -start % kWord + index * kWord; }
  u64 operator[](size_t index) const { return load<u64>(bytes.data() + offset_of(index)); }

  bool holds(Address address, size_t size) const {
    return address >= start && bytes.size() >= size && address - start <= bytes.size() - size;
  }
  // A word outside the copy reads as 0.
  u64 word(Address address) const {
    return holds(address, kWord) ? load<u64>(&bytes[address - start]) : 0;
  }
  StackCopy up_to(Address limit) const { return {start, bytes.substr(0, limit - start), is_arm64}; }
};

struct StackEnd {
  enum class Kind : u8 {
    kRoot,         // the thread's own stack ends here
    kSignalStack,  // an alternate stack does, and the interrupted code ran on another
    kUnsure,       // it ends here at the latest, or goes on past the copy
  };

  Kind kind;
  Address address;
};

StackEnd find_stack_end(const StackCopy& copy, i32 pid, i32 tid);

}  // namespace perfpipe::recorder
