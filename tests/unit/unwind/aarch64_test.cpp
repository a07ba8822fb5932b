#include "stacks/unwind/aarch64/aarch64.h"

#include <elf.h>
#include <gtest/gtest.h>

#include "stacks/unwind/architecture.h"

namespace perfpipe::unwind {
namespace {

using Program = std::vector<u32>;
constexpr u32 kCall = 0x94000400;
constexpr u32 kRet = 0xd65f03c0;
constexpr u32 kNothing = 0xd503201f;
constexpr u32 kPushRecord = 0xa9bf7bfd;  // stp x29, x30, [sp, -16]!
constexpr u32 kPopRecord = 0xa8c17bfd;   // ldp x29, x30, [sp], 16
constexpr u32 kSetFramePointer = 0x910003fd;

std::unique_ptr<CodeReader> reader_of(const Program& program) {
  return Architecture::of_machine(EM_AARCH64)
      ->read_code(bytes_of(program.data(), program.size()), 0);
}

Rule rule_before(const Program& program, u64 index, bool has_symbol) {
  const Extent all{0, 4 * program.size()};
  return reader_of(program)->rule_at({4 * index, true},
                                     has_symbol ? std::optional(all) : std::nullopt);
}

// What becomes of a row of the unwind tables.
Rule reviewed(const Program& program, u64 index, const CfiRow& row) {
  Rule rule{.row = row};
  reader_of(program)->review(rule, {4 * index, true}, Extent{0, 4 * program.size()});
  return rule;
}

TEST(Aarch64, FollowsAFrameThroughEveryInstruction) {
  // paciasp; stp x29, x30, [sp, -48]!; mov x29, sp; str x19, [sp, 16]; bl; and back again
  const Program program = {0xd503233f, 0xa9bd7bfd, kSetFramePointer, 0xf9000bf3, kCall,
                           0xf9400bf3, 0xa8c37bfd, 0xd50323bf,       kRet};
  for (u64 index = 0; index < program.size(); ++index) {
    const bool has_frame = index >= 2 && index <= 6;
    for (const bool has_symbol : {false, true}) {
      const CfiRow row = rule_before(program, index, has_symbol).row.value();
      EXPECT_EQ(row.cfa_offset, has_frame ? 48 : 0) << index;
      EXPECT_EQ(Aarch64::return_slot_in(row), has_frame ? std::optional<i64>(-40) : std::nullopt);
    }
    const Rule rule = rule_before(program, index, true);
    EXPECT_EQ(rule.frame_pointer == FramePointer::kKept, has_frame && index > 2) << index;
    EXPECT_EQ(rule.has_live_link, index <= 4 || index > 6) << index;
  }
}

TEST(Aarch64, FindsTheSizeOfALargeFrameInARegister) {
  // mov x12, 70000 in two halves; sub sp, sp, x12; stp x29, x30, [sp]; bl, which never returns
  const Program program = {0xd2822e0c, 0xf2a0002c, 0xcb2c63ff, 0xa9007bfd, kCall};
  const CfiRow row = rule_before(program, 4, true).row.value();
  EXPECT_EQ(row.cfa_offset, 70000);
  EXPECT_EQ(Aarch64::return_slot_in(row), 8 - 70000);
}

TEST(Aarch64, AFrameOfUnknownSizeGoesByItsFramePointer) {
  // sub sp, sp, x0 and mov sp, x29 stand around the call.
  const Program program = {kPushRecord, kSetFramePointer, 0xcb2063ff, kCall,
                           0x910003bf,  kPopRecord,       kRet};
  for (const bool has_symbol : {false, true}) {
    const Rule rule = rule_before(program, 3, has_symbol);
    EXPECT_EQ(rule.row.value().cfa_register, Aarch64::kFramePointer);
    EXPECT_EQ(rule.frame_pointer, FramePointer::kKept);
  }
}

TEST(Aarch64, TheHeaderOfAPltHasPushedTwoWords) {
  // stp x16, x30, [sp, -16]!; adrp x16; ldr x17, [x16, 24]; add x16, x16, 24; br x17
  const Program program = {0xa9bf7bf0, 0x90000010, 0xf9400e11, 0x91006210, 0xd61f0220};
  for (u64 index = 0; index < program.size(); ++index) {
    EXPECT_EQ(rule_before(program, index, false).row.value().cfa_offset, index == 0 ? 0 : 16);
  }
}

TEST(Aarch64, TheNextFunctionIsNoWayToReturn) {
  const Program program = {kPushRecord, kCall, kPushRecord, kCall, kPopRecord, kRet};
  EXPECT_FALSE(rule_before(program, 1, false).row);
}

TEST(Aarch64, ATailCallEndsThePath) {
  // ldp x29, x30, [sp], 48; b, to a function with a smaller frame
  const Program program = {0xa8c37bfd, 0x14000001, kPushRecord, kPopRecord, kRet};
  EXPECT_EQ(Aarch64::return_slot_in(rule_before(program, 0, false).row.value()), -40);
}

TEST(Aarch64, ARowThatIgnoresTheEpilogueIsReplaced) {
  const Program program = {kPushRecord, kSetFramePointer, kCall, kPopRecord, kRet};
  const Rule rule = reviewed(program, 4, Aarch64::frame_pointer_row());
  EXPECT_EQ(rule.row->cfa_register, Aarch64::kStackPointer);
  EXPECT_EQ(rule.row->cfa_offset, 0);
  EXPECT_TRUE(rule.has_live_link && rule.is_skipped_by_chains());
}

TEST(Aarch64, ALinkRegisterThatWasLoadedFromElsewhereIsNoCaller) {
  const Program program = {0xf9402c1e /* ldr x30, [x0, 88] */, kNothing, kRet};
  EXPECT_FALSE(reviewed(program, 1, aarch64::row_with_cfa(Aarch64::kStackPointer, 0)).row);
}

}  // namespace
}  // namespace perfpipe::unwind
