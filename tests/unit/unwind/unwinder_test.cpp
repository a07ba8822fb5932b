#include <dwarf.h>
#include <gmock/gmock.h>

#include <map>

#include "stacks/unwind/aarch64/aarch64.h"
#include "stacks/unwind/architecture.h"
#include "stacks/unwind/walk_with_link.h"
#include "stacks/unwind/x86_64/x86_64.h"

namespace perfpipe::unwind {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

constexpr Address kTop = 0x7000;  // the stack pointer
constexpr u8 kBx = 3;
constexpr u8 kSp = 7;
constexpr u8 kReturn = 16;

CfiRow frameless(i32 size, u8 base = kSp) {
  CfiRow row;
  row.cfa_register = base;
  row.cfa_offset = size;
  row.return_column = kReturn;
  row.saved[row.saved_count++] = {kReturn, -1};
  return row;
}

CfiRow outermost() {
  CfiRow row;
  row.is_outermost = true;
  return row;
}

constexpr SiteId kGap{1};

// Each function is 0x100 bytes of code under one rule.
class Unwinder : public ::testing::Test, protected RuleSource {
 protected:
  Rule& function(Address start, std::optional<CfiRow> row) {
    Rule& rule = rules_[start] = {.is_mapped = true, .row = std::move(row)};
    if (rule.row) rule.frame_pointer = Architecture::of(Abi::kX86_64)->frame_pointer_of(*rule.row);
    return rule;
  }

  template <class Arch = X86_64>
  Ending run(Address ip, std::optional<Address> bp, const std::vector<u64>& words,
             const std::vector<u64>& chain = {}) {
    registers.set(7, kTop);
    if (bp) registers.set(6, *bp);
    std::vector<SiteEntry> frames;
    const UserState state{registers, ip, bytes_of(words.data(), words.size()), chain};
    const Ending ending = Walk<Arch>::run(state, *this, frames).ending;
    note(frames);
    return ending;
  }

  Ending follow(const std::vector<u64>& chain) {
    std::vector<SiteEntry> frames = {{chain.front(), {}}};
    const Outcome start{.last = &rule_at({chain.front(), true})};
    const Ending ending =
        follow_chain<RuleSource>(std::span(chain).subspan(1), start, false, *this, frames).ending;
    note(frames);
    return ending;
  }

  Registers registers;
  std::optional<CfiRow> spare;
  std::vector<Address> ips;
  std::vector<Address> gaps;

 private:
  void note(const std::vector<SiteEntry>& frames) {
    for (const SiteEntry& frame : frames) {
      ips.push_back(frame.ip);
      if (frame.site == kGap) gaps.push_back(frame.ip);
    }
  }

  const Rule& rule_at(CodeAddress address) override {
    return rules_[address.lookup_address() & ~u64{0xff}];
  }
  const CfiRow* spare_row(const Rule& /*rule*/) override { return spare ? &*spare : nullptr; }
  bool starts_stack(const Rule& /*rule*/) override { return false; }
  bool is_call_to(const Rule& caller, const Rule& /*callee*/) override { return caller.is_root(); }
  SiteId with_gap(SiteId /*site*/) override { return kGap; }

  std::map<Address, Rule> rules_;
};

TEST_F(Unwinder, LooksAReturnAddressUpInsideTheCall) {
  function(0x100, frameless(8));
  function(0x200, frameless(16));
  function(0x300, outermost());
  EXPECT_EQ(run(0x100, 0, {0x300, 0, 0x310}), Ending::kRoot);
  EXPECT_THAT(ips, ElementsAre(0x100, 0x300, 0x310));
}

TEST_F(Unwinder, FindsTheFrameThroughAnyRegisterThatACalleeSaved) {
  CfiRow saves_bx = frameless(16);
  saves_bx.saved[saves_bx.saved_count++] = {kBx, -2};
  function(0x100, saves_bx);
  function(0x200, frameless(8, kBx));
  function(0x300, outermost());
  EXPECT_EQ(run(0x110, 0, {kTop + 24, 0x210, 0, 0x310}), Ending::kRoot);
  EXPECT_THAT(ips, ElementsAre(0x110, 0x210, 0x310));
}

TEST_F(Unwinder, CrossesCodeWithoutCfiByFramePointer) {
  function(0x100, std::nullopt);
  function(0x200, frameless(8));
  function(0x300, outermost());
  EXPECT_EQ(run(0x110, kTop + 8, {0, 0, 0x210, 0x310}), Ending::kRoot);
  EXPECT_THAT(ips, ElementsAre(0x110, 0x210, 0x310));
}

TEST_F(Unwinder, DoesNotTakeAZeroRegisterOrAnUnmappedAddressForTheRoot) {
  function(0x100, std::nullopt);
  function(0x200, frameless(8));
  EXPECT_EQ(run(0x110, 0, {0x210}), Ending::kNoWayOn);
  EXPECT_EQ(run(0x210, 0, {0x9999}), Ending::kNoWayOn);
  EXPECT_THAT(ips, ElementsAre(0x110, 0x210));
}

TEST_F(Unwinder, SplicesTheChainAtTheRightDepthOfARecursion) {
  function(0x100, X86_64::frame_pointer_row());
  function(0x300, outermost());
  const std::vector<u64> chain = {0x110, 0x120, 0x120, 0x120, 0x120, 0x310};
  EXPECT_EQ(run(0x110, kTop, {kTop + 16, 0x120, kTop + 32, 0x120}, chain), Ending::kRoot);
  EXPECT_EQ(ips, chain);
}

TEST_F(Unwinder, NeverSplicesFromCodeThatKeepsNoFramePointer) {
  function(0x100, frameless(64));
  function(0x300, outermost());
  EXPECT_EQ(run(0x110, kTop + 128, {0}, {0x110, 0x310}), Ending::kCopyEnded);
  EXPECT_THAT(ips, ElementsAre(0x110));
}

TEST_F(Unwinder, TakesNeitherZeroNorAnAddressAfterNoCallForACaller) {
  function(0x100, frameless(8));
  function(0x300, outermost()).may_be_returned_to = false;
  EXPECT_EQ(run(0x110, 0, {0}), Ending::kNoWayOn);
  EXPECT_EQ(run(0x110, 0, {0x310}), Ending::kNoWayOn);
  EXPECT_THAT(ips, ElementsAre(0x110, 0x110));
}

TEST_F(Unwinder, MarksAGapIfAReturnAddressLiesBelowTheFrameRecord) {
  function(0x1100, std::nullopt);
  function(0x1200, frameless(8));
  function(0x1300, outermost());
  EXPECT_EQ(run(0x1110, kTop + 8, {0x1210, 0, 0x1310}), Ending::kRoot);
  EXPECT_THAT(gaps, ElementsAre(0x1110));
}

TEST_F(Unwinder, TakesTheSpareRowIfTheSampleLacksTheFramePointer) {
  function(0x100, X86_64::frame_pointer_row());
  function(0x300, outermost());
  spare = frameless(24);
  EXPECT_EQ(run(0x110, std::nullopt, {0, 0, 0x310}), Ending::kRoot);
  EXPECT_THAT(ips, ElementsAre(0x110, 0x310));
}

TEST_F(Unwinder, FindsAFrameOfUnknownSizeOnlyIfOneCallFits) {
  function(0x1100, X86_64::frame_pointer_row());
  function(0x1200, frameless(8));
  function(0x1300, outermost());
  EXPECT_EQ(run(0x1110, std::nullopt, {0, 0x1210, 0, 0x1310}), Ending::kRoot);
  EXPECT_EQ(run(0x1110, std::nullopt, {0, 0x1320, 0, 0x1310}), Ending::kNoWayOn);
  EXPECT_THAT(ips, ElementsAre(0x1110, 0x1310, 0x1110));
}

TEST_F(Unwinder, FollowsTheChainToAnotherStackUnlessThatIsStale) {
  constexpr Address kElsewhere = 0xc000000000;
  Rule& switcher = function(0x100, std::nullopt);
  switcher.switched_stacks = true;
  switcher.frame_pointer = FramePointer::kKept;
  function(0x200, outermost());
  function(0x300, outermost());
  EXPECT_EQ(run(0x110, kElsewhere, {0x210}, {0x110, 0x310}), Ending::kRoot);
  switcher.frame_pointer = FramePointer::kStale;
  EXPECT_EQ(run(0x110, kElsewhere, {0x210}, {0x110, 0x310}), Ending::kOtherStack);
  EXPECT_THAT(ips, ElementsAre(0x110, 0x310, 0x110));
}

TEST_F(Unwinder, MarksWhereAChainSkipsACaller) {
  function(0x100, frameless(8));
  function(0x200, X86_64::frame_pointer_row());
  function(0x300, outermost());
  EXPECT_EQ(follow({0x110, 0x210, 0x310, 0x220}), Ending::kRoot);
  EXPECT_THAT(ips, ElementsAre(0x110, 0x210, 0x310));
  EXPECT_THAT(gaps, ElementsAre(0x110));
}

TEST_F(Unwinder, DropsWhatAStrayFramePointerLedTo) {
  function(0x100, frameless(8));
  function(0x200, X86_64::frame_pointer_row());
  EXPECT_EQ(follow({0x110, 0x9999, 0x210}), Ending::kChainBroke);
  EXPECT_EQ(follow({0x110, 0x210}), Ending::kChainBroke);
  EXPECT_THAT(ips, ElementsAre(0x110, 0x110));
  EXPECT_THAT(gaps, IsEmpty());
}

TEST_F(Unwinder, StopsInALoopOfFramePointers) {
  function(0x100, std::nullopt);
  EXPECT_NE(run(0x110, kTop, {kTop, 0x120}), Ending::kRoot);
  EXPECT_LE(ips.size(), 3);
}

TEST_F(Unwinder, TrustsALinkRegisterOnlyInTheInterruptedFrame) {
  CfiRow leaf;
  leaf.cfa_register = Aarch64::kStackPointer;
  leaf.return_column = Aarch64::kLinkRegister;
  CfiRow saves_link = leaf;
  saves_link.cfa_offset = 8;
  saves_link.saved[saves_link.saved_count++] = {Aarch64::kLinkRegister, -1};
  function(0x100, leaf);
  function(0x200, saves_link);
  // Both return addresses are signed.
  registers.set(Aarch64::kStackPointer, kTop);
  registers.set(Aarch64::kLinkRegister, 0x002b'0000'0000'0210);
  EXPECT_EQ(run<Aarch64>(0x110, 0, {0x004d'0000'0000'0120}), Ending::kNoWayOn);
  EXPECT_THAT(ips, ElementsAre(0x110, 0x210, 0x120));
}

std::optional<u64> value_of(const DwarfExpression& expression) {
  RegisterFile registers;
  registers.set(kSp, kTop);
  const u64 word = 42;
  return evaluate(expression, registers, {kTop, bytes_of(&word)}, 1000);
}

TEST(Expression, ReadsRegistersMemoryAndTheCfa) {
  EXPECT_EQ(value_of({{DW_OP_call_frame_cfa}, {DW_OP_breg7}, {DW_OP_deref}, {DW_OP_minus}}), 958);
  EXPECT_EQ(value_of({{DW_OP_lit1}, {DW_OP_lit2}, {DW_OP_lit3}, {DW_OP_rot}, {DW_OP_shl}}), 4);
}

TEST(Expression, HasNoValueWhenItCannotBeRight) {
  EXPECT_FALSE(value_of({{DW_OP_breg3}}));
  EXPECT_FALSE(value_of({{DW_OP_breg7, 1}, {DW_OP_deref}}));
  EXPECT_FALSE(value_of({{DW_OP_lit1}, {DW_OP_lit0}, {DW_OP_div}}));
  EXPECT_FALSE(value_of({{DW_OP_plus}}));
  EXPECT_FALSE(value_of({{DW_OP_skip, static_cast<u64>(-3)}}));
}

}  // namespace
}  // namespace perfpipe::unwind
