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

// Above a thread's stack, the C library puts the thread's variables and then its control block,
// which the ABI has start with its own address. These other places are glibc's.
constexpr size_t kSecondSelfPointer = 0x10;
constexpr size_t kCanary = 0x28;
constexpr size_t kThreadId = 0x2d0;

bool is_thread_block(const StackCopy& copy, Address at) {
  const u64 canary = copy.word(at + kCanary);
  return at % 64 == 0 && copy.word(at + kSecondSelfPointer) == at && canary % 256 == 0 &&
         canary >> 47 != 0;  // no pointer looks like that
}

// At the top of an alternate stack, the kernel puts a ucontext_t that describes that very stack.
constexpr size_t kContextLink = 8;
constexpr size_t kContextStackStart = 16;
constexpr size_t kContextStackSize = 32;
constexpr size_t kContextStackPointer = 160;
constexpr size_t kContextCodeSegment = 184;
constexpr size_t kContextRegistersEnd = 192;
constexpr u16 kUserCodeSegment = 0x33;

bool has_context_flags(u64 word) { return word == 6 || word == 7; }

bool is_outermost_signal_context(const StackCopy& copy, Address at) {
  const Address start = copy.word(at + kContextStackStart);
  const u64 size = copy.word(at + kContextStackSize);
  const auto is_on_it = [&](Address address) { return address - start < size; };
  return static_cast<u16>(copy.word(at + kContextCodeSegment)) == kUserCodeSegment &&
         copy.word(at + kContextLink) == 0 && is_on_it(copy.start) && is_on_it(at) &&
         !is_on_it(copy.word(at + kContextStackPointer));
}

}  // namespace

StackEnd find_stack_end(const StackCopy& copy, i32 pid, i32 tid) {
  using Kind = StackEnd::Kind;
  for (Address at = copy.first_word(); copy.holds(at, StackCopy::kWord); at += StackCopy::kWord) {
    const u64 word = copy.word(at);
    if (word == AT_PAGESZ) {
      if (const auto vector = auxiliary_vector_around(copy, at)) return {Kind::kRoot, *vector};
    }
    if (word == at && is_thread_block(copy, at)) {
      const bool is_own = tid != pid && static_cast<i32>(copy.word(at + kThreadId)) == tid;
      return {is_own ? Kind::kRoot : Kind::kUnsure, at};
    }
    if (has_context_flags(word) && is_outermost_signal_context(copy, at)) {
      return {Kind::kSignalStack, at + kContextRegistersEnd};
    }
  }
  return {Kind::kUnsure, copy.end()};
}

}  // namespace perfpipe::recorder
