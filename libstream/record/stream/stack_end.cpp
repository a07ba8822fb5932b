#include "record/stream/stack_end.h"

#include <elf.h>

#include <optional>

namespace perfpipe::recorder {
namespace {

// Above a main stack, exec puts the pointers to the arguments and the environment, the auxiliary
// vector of (type, value) pairs, random bytes, and then the strings.
std::optional<Address> auxiliary_vector_around(const StackCopy& copy, Address at) {
  constexpr size_t kPair = 16;
  constexpr u64 kTypeLimit = 64;
  constexpr u64 kReach = 1024;
  const auto is_type = [](u64 word) { return word != AT_NULL && word < kTypeLimit; };
  if (copy.word(at + kPair) != AT_CLKTCK) return std::nullopt;

  // A program's own copy of the vector has the random bytes far away.
  Address random = at;
  while (is_type(copy.word(random)) && copy.word(random) != AT_RANDOM) random += kPair;
  if (copy.word(random) != AT_RANDOM || copy.word(random + 8) - random > kReach) return {};

  while (is_type(copy.word(at - kPair))) at -= kPair;
  return at;
}

struct SignalContext {
  Address start;
  size_t stack_pointer;  // these two are offsets
  size_t registers_end;
};

// At the top of an alternate stack, the kernel puts a ucontext_t that describes that very stack.
std::optional<StackEnd> end_of_signal_stack(const StackCopy& copy, SignalContext context) {
  constexpr size_t kLink = 8;
  constexpr size_t kStackStart = 16;
  constexpr size_t kStackSize = 32;
  const Address at = context.start;
  const auto is_on_it = [&](Address address) {
    return address - copy.word(at + kStackStart) < copy.word(at + kStackSize);
  };
  const bool is_outermost = copy.word(at + kLink) == 0 && is_on_it(copy.start) && is_on_it(at) &&
                            !is_on_it(copy.word(at + context.stack_pointer));
  if (!is_outermost) return std::nullopt;
  return StackEnd{StackEnd::Kind::kSignalStack, at + context.registers_end};
}

// A forked child and the main thread have such a block too, but not above their stacks.
StackEnd end_at_thread_block(Address block, u64 its_tid, i32 pid, i32 tid) {
  const bool is_own = tid != pid && static_cast<i32>(its_tid) == tid;
  return {is_own ? StackEnd::Kind::kRoot : StackEnd::Kind::kUnsure, block};
}

// Above a thread's stack, the C library puts the thread's variables and then its control block,
// which the ABI has start with its own address. The other places in it are glibc's.
inline std::optional<StackEnd> x86_end_around(const StackCopy& copy, Address at, u64 word, i32 pid,
                                              i32 tid) {
  constexpr size_t kSecondSelfPointer = 0x10;
  constexpr size_t kCanary = 0x28;
  constexpr size_t kThreadId = 0x2d0;
  constexpr size_t kCodeSegment = 184;
  constexpr u16 kUserCodeSegment = 0x33;
  if (word == at && at % 64 == 0 && copy.word(at + kSecondSelfPointer) == at) {
    const u64 canary = copy.word(at + kCanary);
    if (canary % 256 == 0 && canary >> 47 != 0) {  // no pointer looks like that
      return end_at_thread_block(at, copy.word(at + kThreadId), pid, tid);
    }
  }
  const bool has_context_flags = word == 6 || word == 7;
  if (has_context_flags && static_cast<u16>(copy.word(at + kCodeSegment)) == kUserCodeSegment) {
    return end_of_signal_stack(copy, {at, 160, 192});
  }
  return std::nullopt;
}

// Here glibc's block comes first. Its list of robust mutexes points to itself while it is empty.
// A ucontext_t goes on with the floating-point registers, whose header has a magic number.
inline std::optional<StackEnd> arm64_end_around(const StackCopy& copy, Address at, u64 word,
                                                i32 pid, i32 tid) {
  constexpr size_t kThreadId = 0xd0;
  constexpr size_t kRobustList = 0xe0;
  constexpr u64 kFutexOffset = -32;
  constexpr u64 kFloatHeader = 0x210'46508001;
  constexpr size_t kFloatRegisters = 464;
  if (word == at && copy.word(at + 8) == kFutexOffset && at - copy.start >= kRobustList) {
    const Address block = at - kRobustList;
    return end_at_thread_block(block, copy.word(block + kThreadId), pid, tid);
  }
  if (word == kFloatHeader) return end_of_signal_stack(copy, {at - kFloatRegisters, 432, 448});
  return std::nullopt;
}

template <auto kEndAround>
StackEnd first_end(const StackCopy& copy, i32 pid, i32 tid) {
  using Kind = StackEnd::Kind;
  for (size_t index = 0, count = copy.word_count(); index < count; ++index) {
    const Address at = copy.start + copy.offset_of(index);
    const u64 word = copy[index];
    if (word == AT_PAGESZ) {
      if (const auto vector = auxiliary_vector_around(copy, at)) return {Kind::kRoot, *vector};
    }
    if (const auto end = kEndAround(copy, at, word, pid, tid)) return *end;
  }
  return {Kind::kUnsure, copy.end()};
}

}  // namespace

StackEnd find_stack_end(const StackCopy& copy, i32 pid, i32 tid) {
  return copy.is_arm64 ? first_end<arm64_end_around>(copy, pid, tid)
                       : first_end<x86_end_around>(copy, pid, tid);
}

}  // namespace perfpipe::recorder
