#include <gtest/gtest.h>

#include "record/waits/blocked_thread.h"
#include "record/waits/kernel_stacks.h"

namespace perfpipe::recorder {
namespace {

TEST(BlockedRegisters, ComeFromASystemCallOrAPageFault) {
  const auto call = BlockedRegisters::parse("7 0x1 0x2 0x3 0x4 0x5 0x6 0x7ff0 0x4010\n");
  ASSERT_TRUE(call);
  EXPECT_EQ(std::tuple(call->first_argument, call->stack_pointer, call->ip),
            std::tuple(1U, 0x7ff0U, 0x4010U));
  const auto fault = BlockedRegisters::parse("-1 0x7ff0 0x4010\n");
  ASSERT_TRUE(fault);
  EXPECT_EQ(std::tuple(fault->first_argument, fault->stack_pointer, fault->ip),
            std::tuple(0U, 0x7ff0U, 0x4010U));
  EXPECT_FALSE(BlockedRegisters::parse("running\n"));
}

TEST(KernelStacks, TellNamesakesApartBySizeAndModule) {
  KernelStacks stacks(
      "1000 t read\n1040 t read\n1100 t twin\n1110 t twin\n1120 T entry\n9000 t read\t[nfs]\n");
  EXPECT_EQ(stacks.parse("[<0>] read+0x1/0x20 [nfs]\n[<0>] read+0x2/0xc0\n[<0>] entry+0x3/0x9\n"),
            (std::vector<Address>{0x9001, 0x1042, 0x1123}));
  EXPECT_EQ(stacks.parse("[<0>] read+0x2/0x40\n[<0>] twin+0x2/0x10\n[<0>] entry+0x3/0x9\n"),
            (std::vector<Address>{0x1002}));
}

}  // namespace
}  // namespace perfpipe::recorder
