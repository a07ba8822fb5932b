#include "process/cgroups.h"

#include <gtest/gtest.h>

namespace perfpipe::process {
namespace {

std::string path_of(Cgroups& cgroups, u64 id) {
  Sample sample;
  sample.cgroup = id;
  cgroups.name(sample);
  return std::string(sample.cgroup_path);
}

TEST(Cgroups, ChurnForgetsOnlyThoseThatAreGoneAndIdle) {
  Cgroups cgroups(10);
  cgroups.note({1'000'000, "/busy"});
  cgroups.note({1'000'001, "/gone"});
  for (u64 id = 2'000'000; id < 2'000'100; ++id) {
    cgroups.note({id, "/job"});
    ASSERT_EQ(path_of(cgroups, 1'000'000), "/busy");
  }
  EXPECT_EQ(path_of(cgroups, 1'000'001), "");
  EXPECT_EQ(path_of(cgroups, 2'000'099), "/job");
}

TEST(Cgroups, TheUnitIsTheOutermostThatIsNoSlice) {
  EXPECT_EQ(unit_in("/user.slice/user-1.slice/user@1.service/app.slice/a.scope"), "user@1.service");
  EXPECT_EQ(unit_in("/system.slice/_cpu.service"), "cpu.service");
  EXPECT_EQ(unit_in("/system.slice"), "");
}

}  // namespace
}  // namespace perfpipe::process
