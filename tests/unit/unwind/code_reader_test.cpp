#include <elf.h>
#include <gtest/gtest.h>

#include "stacks/unwind/architecture.h"

namespace perfpipe::unwind {
namespace {

using namespace std::string_view_literals;

constexpr u64 kStart = 0x1000;
constexpr u8 kRbx = 3;
constexpr u8 kRbp = 6;
constexpr u8 kRsp = 7;

Rule rule_in(Bytes code, u64 offset, bool interrupted, bool has_symbol = false) {
  const Extent all{kStart, kStart + code.size()};
  return Architecture::of_machine(EM_X86_64)
      ->read_code(code, kStart)
      ->rule_at({kStart + offset, interrupted}, has_symbol ? std::optional(all) : std::nullopt);
}

// The result is 0 if there is no row by the stack pointer.
int frame_size(const Rule& rule) {
  return rule.row && rule.row->cfa_register == kRsp ? rule.row->cfa_offset : 0;
}

TEST(CodeReader, FollowsTheStackPointerWithOrWithoutASymbol) {
  // push rbx; sub rsp, 32; nop; add rsp, 32; pop rbx; ret
  const Bytes code = "\x53\x48\x83\xec\x20\x90\x48\x83\xc4\x20\x5b\xc3";
  for (const bool has_symbol : {false, true}) {
    for (const auto& [offset, size] : {std::pair(0, 8), {1, 16}, {5, 48}, {10, 16}, {11, 8}}) {
      EXPECT_EQ(frame_size(rule_in(code, offset, true, has_symbol)), size) << offset;
    }
    const CfiRow row = *rule_in(code, 5, true, has_symbol).row;
    ASSERT_EQ(row.saved_count, 2);
    EXPECT_EQ(row.saved[1].reg, kRbx);
    EXPECT_EQ(row.saved[1].words_from_cfa, -2);
  }
}

TEST(CodeReader, KnowsWhenTheFramePointerIsTheFunctionsOwn) {
  // push rbp; mov rbp, rsp; and rsp, -64; leave; ret
  const Bytes code = "\x55\x48\x89\xe5\x48\x83\xe4\xc0\xc9\xc3";
  EXPECT_EQ(rule_in(code, 1, true, true).frame_pointer, FramePointer::kNotKept);
  EXPECT_EQ(rule_in(code, 8, true, true).frame_pointer, FramePointer::kKept);
  EXPECT_EQ(rule_in(code, 9, true, true).frame_pointer, FramePointer::kNotKept);
  EXPECT_EQ(rule_in(code, 8, true).row->cfa_register, kRbp);
}

TEST(CodeReader, FindsTheFrameThroughTheRegisterThatRestoresTheStackPointer) {
  // nop; mov rsp, rbx; pop rbx; ret
  const CfiRow row = *rule_in("\x90\x48\x89\xdc\x5b\xc3", 0, true).row;
  EXPECT_EQ(row.cfa_register, kRbx);
  EXPECT_EQ(row.cfa_offset, 16);
}

TEST(CodeReader, DoesNotRunOnPastACallThatNeverReturns) {
  // push rax; call the trap; then the next function: ret; and the trap: ud2
  const Bytes code = "\x50\xe8\x01\0\0\0\xc3\x0f\x0b"sv;
  EXPECT_EQ(frame_size(rule_in(code, 6, false)), 0);
  EXPECT_EQ(frame_size(rule_in(code, 6, false, true)), 16);
}

TEST(CodeReader, FindsTheEntryOfAFunctionThatNeverReturnsByACallToIt) {
  // call the function; ud2; and the function: push rax; call rax; ud2
  EXPECT_EQ(frame_size(rule_in("\xe8\x02\0\0\0\x0f\x0b\x50\xff\xd0\x0f\x0b"sv, 10, false)), 16);
}

TEST(CodeReader, FollowsTheStackThroughALazyPlt) {
  // The header: push [got]; jmp [got]. An entry: jmp [got]; push 0; jmp to the header.
  const Bytes code =
      "\xff\x35\0\1\0\0\xff\x25\0\1\0\0\xff\x25\0\1\0\0\x68\0\0\0\0\xe9\xe4\xff\xff\xff"sv;
  for (const auto& [offset, size] : {std::pair(12, 8), {18, 8}, {23, 16}, {0, 16}, {6, 24}}) {
    EXPECT_EQ(frame_size(rule_in(code, offset, true)), size) << offset;
  }
}

TEST(CodeReader, TakesNoAddressForAReturnAddressUnlessACallIsBeforeIt) {
  // call rax; nop; ret
  EXPECT_TRUE(rule_in("\xff\xd0\x90\xc3", 2, false).may_be_returned_to);
  EXPECT_FALSE(rule_in("\xff\xd0\x90\xc3", 3, false).may_be_returned_to);
}

}  // namespace
}  // namespace perfpipe::unwind
