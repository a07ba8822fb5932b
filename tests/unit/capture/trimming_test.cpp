// Hand-made stacks, as the kernel would copy them.
#include <elf.h>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <bit>

#include "base/cursor.h"
#include "event/cpu_mode.h"
#include "record/events/sampled_registers.h"
#include "record/stream/code_pointers.h"
#include "record/stream/sample_trimmer.h"
#include "record/stream/stack_end.h"

namespace perfpipe::recorder {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::Not;
using Words = std::vector<u64>;

constexpr u64 kSampleType = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
                            PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER |
                            PERF_SAMPLE_STACK_USER | PERF_SAMPLE_DATA_SRC;
constexpr u64 kPid = 100;
constexpr u64 kTid = 101;
constexpr Address kStack = 0x7f0000001000;
constexpr Address kCode = 0x400000;
constexpr Address kKernelCode = 0xffffffff81000000;
constexpr u64 kLocal = 0x6c61636f6c;
constexpr u64 kSecret = 0x2121746572636573;
constexpr u64 kLastField = 0x5a5a;
constexpr size_t kRegisterCount = std::popcount(kX86Registers.all);

constexpr Address at_word(size_t index) { return kStack + 8 * index; }

struct Stacks {
  Words stack;
  Words chain = {};
  Address frame_pointer = 0;
  Address stack_pointer = kStack;
};

std::string sample_of(const Stacks& stacks) {
  Words words = {0, 1, kCode, kTid << 32 | kPid, 5, stacks.chain.size()};
  words.insert(words.end(), stacks.chain.begin(), stacks.chain.end());
  words.insert(words.end(), {PERF_SAMPLE_REGS_ABI_64, 0, 0, 0, 0, 0, 0, stacks.frame_pointer,
                             stacks.stack_pointer});
  words.resize(words.size() + kRegisterCount - 8);
  words.push_back(8 * (stacks.stack.size() + 1));
  words.insert(words.end(), stacks.stack.begin(), stacks.stack.end());
  words.insert(words.end(), {kSecret, 8 * stacks.stack.size(), kLastField});  // stale ring memory
  const perf_event_header header{PERF_RECORD_SAMPLE, 0, static_cast<u16>(8 * words.size())};
  std::memcpy(words.data(), &header, sizeof header);
  return std::string(bytes_of(words.data(), words.size()));
}

Stacks trimmed(const Stacks& stacks) {
  process::AddressSpace code;
  code.map({kCode, kCode + 0x1000, 0, nullptr, {}});
  std::string out;
  perf_event_attr attr{};
  attr.sample_type = kSampleType;
  attr.sample_regs_user = kX86Registers.all;
  append_trimmed_sample(native_record(sample_of(stacks)), attr, code, out);

  EXPECT_EQ(load<perf_event_header>(out.data()).size, out.size());
  Cursor cursor(out);
  const auto read = [&] { return cursor.read<u64>("word"); };
  cursor.take_array(5, 8, "fixed fields");
  Stacks result;
  for (u64 left = read(); left > 0; --left) result.chain.push_back(read());
  cursor.take_array(1 + kRegisterCount, 8, "registers");
  for (u64 left = read() / 8; left > 0; --left) result.stack.push_back(read());
  if (!result.stack.empty()) {
    EXPECT_EQ(read(), 8 * result.stack.size());
  }
  EXPECT_EQ(read(), kLastField);
  EXPECT_TRUE(cursor.empty());
  return result;
}

// Adds what exec leaves above a main stack.
Words below_environment(Words stack) {
  stack.insert(stack.end(), {1, at_word(90), 0, at_word(91), 0, AT_SYSINFO_EHDR, kCode, AT_PAGESZ,
                             4096, AT_CLKTCK, 100, AT_ENTRY, kCode, AT_RANDOM});
  stack.insert(stack.end(), {at_word(stack.size() + 3), AT_NULL, 0, kSecret, kSecret, kCode});
  return stack;
}

// Adds glibc's thread control block, and a neighbour's stack.
Words below_thread_block(Words stack, u64 tid) {
  stack.resize(16);
  stack.insert(stack.end(), {at_word(16), 0x1234, at_word(16), 0, 0, 0xdeadbeefcafef000});
  stack.resize(16 + 0x2d0 / 8);
  stack.insert(stack.end(), {tid, kSecret, kCode + 9});
  return stack;
}

TEST(Trimming, AMainStackEndsShortOfTheEnvironment) {
  EXPECT_THAT(trimmed({below_environment({kLocal, kCode + 1})}).stack,
              ElementsAre(kLocal, kCode + 1, 1, at_word(90), 0, at_word(91)));
}

TEST(Trimming, NoCutOfTheCopyLetsTheEnvironmentThrough) {
  const Words whole = below_environment({kLocal, kCode + 1});
  for (size_t first = 0; first < whole.size(); ++first) {
    for (size_t last = first; last <= whole.size(); ++last) {
      const Stacks part{.stack = {whole.begin() + first, whole.begin() + last},
                        .stack_pointer = at_word(first)};
      EXPECT_THAT(trimmed(part).stack, Not(Contains(kSecret)));
    }
  }
}

TEST(Trimming, ACopyOfTheAuxiliaryVectorIsNoEnd) {
  const Words copy = {AT_PAGESZ, 4096, AT_CLKTCK, 100, AT_RANDOM, at_word(9000), kCode + 2};
  EXPECT_THAT(trimmed({below_environment(copy)}).stack, Contains(kCode + 2));
}

StackEnd arm64_end_of(const Words& stack) {
  return find_stack_end({kStack, bytes_of(stack.data(), stack.size()), true}, kPid, kTid);
}

TEST(Trimming, OnArm64AThreadsStackEndsBelowItsListOfRobustMutexes) {
  Words stack(4 + 0xd0 / 8);
  stack.insert(stack.end(), {kTid, 0, at_word(stack.size() + 2), static_cast<u64>(-32), kSecret});
  EXPECT_EQ(arm64_end_of(stack).kind, StackEnd::Kind::kRoot);
  EXPECT_EQ(arm64_end_of(stack).address, at_word(4));
}

TEST(Trimming, OnArm64AnAlternateStackEndsWithTheInterruptedRegisters) {
  Words stack = {0, 0, kStack, 0, 4096};
  stack.resize(464 / 8);
  stack.insert(stack.end(), {0x210'46508001, kSecret});
  EXPECT_EQ(arm64_end_of(stack).kind, StackEnd::Kind::kSignalStack);
  EXPECT_EQ(arm64_end_of(stack).address, kStack + 448);
}

TEST(Trimming, AThreadsStackEndsAtItsControlBlock) {
  EXPECT_THAT(trimmed({below_thread_block({kLocal, kCode + 1}, kTid)}).stack,
              ElementsAre(kLocal, kCode + 1, 0, 0, 0, 0));
}

TEST(Trimming, BelowAnotherThreadsBlockOnlyAddressesSurvive) {
  EXPECT_THAT(trimmed({below_thread_block({kSecret, at_word(5), kCode + 1}, kTid + 1)}).stack,
              ElementsAre(0, at_word(5), kCode + 1, 0, 0, 0, 0));
}

TEST(Trimming, ASignalStackEndsWithItsContextAndKeepsTheChain) {
  Words stack = {0x7ffd00000000, kCode + 1, 7, 0, kStack - 0x800, 0, 0x1000};
  stack.resize(2 + 20);
  stack.insert(stack.end(), {0x7ffd00000000, kCode + 2, 0x246, 0x33, kSecret, kCode + 9});
  const Words chain = {kUserMarker, kCode, kCode + 1, kCode + 3};
  const Stacks result = trimmed({stack, chain, at_word(0)});
  EXPECT_EQ(result.stack, Words(stack.begin(), stack.end() - 2));
  EXPECT_EQ(result.chain, chain);
}

TEST(Trimming, AChainWithinTheCopyGoesAndTheKernelsStays) {
  const Stacks stacks{below_environment({at_word(2), kCode + 1, 0, kCode + 2}),
                      {kKernelMarker, kKernelCode, kUserMarker, kCode, kCode + 1, kCode + 2},
                      at_word(0)};
  EXPECT_THAT(trimmed(stacks).chain, ElementsAre(kKernelMarker, kKernelCode));
}

TEST(Trimming, AChainThatRunsOnStaysWhole) {
  const Words chain = {kUserMarker, kCode, kCode + 1, kCode + 2, kCode + 3};
  EXPECT_EQ(trimmed({{at_word(2), kCode + 1, at_word(999), kCode + 2}, chain, at_word(0)}).chain,
            chain);
}

TEST(Trimming, WhatTheKernelMadeOfAStrayRegisterGoes) {
  constexpr Address kHeap = 0x900000;
  EXPECT_THAT(trimmed({{kCode + 1}, {kUserMarker, kCode, kSecret}, kHeap}).chain, IsEmpty());
}

// Go's workers have just one caller beyond the system stack.
TEST(Trimming, AChainThatLeavesAWholeStackForCodeStays) {
  const std::vector<u64> chain = {kUserMarker, kCode, kCode + 8};
  EXPECT_EQ(trimmed({below_environment({kCode + 1}), chain, 0x900000}).chain, chain);
}

RC_GTEST_PROP(Trimming, AnyStackGivesAWellFormedSample, ()) {
  const auto word = rc::gen::oneOf(rc::gen::arbitrary<u64>(), rc::gen::inRange<u64>(0, 30),
                                   rc::gen::inRange(kStack, at_word(64)), rc::gen::just(kCode));
  const Stacks stacks{*rc::gen::container<Words>(word), *rc::gen::container<Words>(word), *word,
                      *word};
  RC_ASSERT(trimmed(stacks).stack.size() <= stacks.stack.size());
}

RC_GTEST_PROP(Trimming, RememberedGapsHideNoCode, (const std::vector<u8>& pages)) {
  constexpr u64 kPage = 4096;
  process::AddressSpace maps;
  for (const u8 page : pages) {
    maps.map({kCode + page * kPage, kCode + (page + 1) * kPage, 0, nullptr, {}});
  }
  CodePointers code(maps, false);
  for (const u16 place : *rc::gen::arbitrary<std::vector<u16>>()) {
    const u64 word = kCode + place / 3 % 260 * kPage + place % 3 - 1;
    RC_ASSERT(code.includes(word) ==
              (maps.find(word) != nullptr || maps.find(word - 1) != nullptr));
  }
}

TEST(Trimming, BothEndsOfAMapCountAsCode) {
  EXPECT_THAT(trimmed({{kCode - 1, kCode, kCode + 0x1001, kCode + 0x1000}}).stack,
              ElementsAre(0, kCode, 0, kCode + 0x1000));
}

}  // namespace
}  // namespace perfpipe::recorder
