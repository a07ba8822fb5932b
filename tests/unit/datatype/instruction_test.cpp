#include "code/disasm/instruction.h"

#include <gtest/gtest.h>

#include <vector>

#include "base/text.h"
#include "code/disasm/used_bits.h"

namespace perfpipe::disasm {
namespace {

std::vector<Instruction> decode_all(std::string_view hex) {
  const std::string bytes = from_hex(hex).value();
  std::vector<Instruction> code;
  for (size_t at = 0; at < bytes.size(); at += code.back().length) {
    code.push_back(decode(Bytes(bytes).substr(at), ElfAddress{0x1000 + at}).value());
  }
  return code;
}

Instruction one(std::string_view hex) { return decode_all(hex).at(0); }

TEST(Instruction, ReadsAMemoryOperand) {
  const Instruction load = one("428b448f10");  // mov eax, [rdi+r9*4+16]
  EXPECT_EQ(name_of(load.memory->base), "rdi");
  EXPECT_EQ(name_of(load.memory->index), "r9");
  EXPECT_EQ(load.memory->scale, 4);
  EXPECT_EQ(load.memory->displacement, 16);
  EXPECT_EQ(load.memory->width, 4);
  EXPECT_EQ(load.written, 1 << kRax);
}

TEST(Instruction, CountsFromTheNextInstruction) {
  EXPECT_EQ(one("488b0510000000").memory->displacement, 0x1017);  // mov rax, [rip+16]
  EXPECT_EQ(one("ebfe").target, ElfAddress{0x1000});              // jmp to itself
}

TEST(Instruction, AnAddressAloneIsNoAccess) {
  EXPECT_FALSE(one("488d4708").touches_memory());  // lea rax, [rdi+8]
  EXPECT_FALSE(one("0f1f4000").touches_memory());  // nop [rax]
  EXPECT_FALSE(one("0f180f").touches_memory());    // prefetcht0 [rdi]
  EXPECT_FALSE(one("53").touches_memory());        // push rbx
}

TEST(Instruction, AStringCopyHasTwoOperandsAndMovesBoth) {
  const Instruction copy = one("f348a5");  // rep movsq
  EXPECT_TRUE(copy.repeats);
  EXPECT_TRUE(holds(copy.written, copy.memory->base));
  EXPECT_TRUE(holds(copy.written, copy.other_memory->base));
}

TEST(Instruction, RefusesOneThatIsCutShort) { EXPECT_FALSE(decode("\x48\x8b", ElfAddress{})); }

TEST(UsedBits, FollowMasksAndShifts) {
  // or byte [rdi], 4
  EXPECT_EQ(used_bits(decode_all("800f04"), 0), 4);
  // movzx eax, byte [rdi]; and eax, 0x38
  EXPECT_EQ(used_bits(decode_all("0fb60783e038"), 0), 0x38);
  // movzx eax, byte [rdi]; and eax, ~0x38; or eax, esi; mov [rdi], al
  const std::vector<Instruction> replace = decode_all("0fb60783e0c709f08807");
  EXPECT_EQ(used_bits(replace, 0), 0x38);
  EXPECT_EQ(used_bits(replace, 3), 0x38);
}

}  // namespace
}  // namespace perfpipe::disasm
