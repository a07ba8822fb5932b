#include <gtest/gtest.h>

#include "process/table.h"

namespace perfpipe::process {
namespace {

Record map_of(i32 pid, const std::string& path) {
  return {"mmap2", {{"pid", pid}, {"tid", pid}, {"start", 4096}, {"len", 4096}, {"path", path}}};
}

TEST(Churn, ProcessesThatHaveGoneLeaveOthersTheirObjects) {
  Table table;
  table.note(map_of(1, "/stays"));
  for (i32 pid = 2; pid < 5000; ++pid) {
    table.note(map_of(pid, "/built-" + std::to_string(pid)));
    table.note({"exit", {{"pid", pid}, {"tid", pid}}});
  }
  EXPECT_LT(table.processes().size(), 300U);
  EXPECT_EQ(table.process(1).space->find(4096)->object->path, "/stays");
  EXPECT_EQ(table.process(4999).space->find(4096)->object->path, "/built-4999");
}

TEST(Churn, AMapThatIsNotSentAgainAfterALossIsGone) {
  Table table;
  table.note(map_of(1, "/stale"));
  table.note({"lost", {{"id", 0}, {"lost", 9}, {"pid", -1}}});
  table.note(map_of(2, "/fresh"));
  EXPECT_TRUE(table.process(1).has_lost_maps && table.process(2).has_lost_maps);
  table.note({"lost", {{"id", 0}, {"lost", 0}, {"pid", -1}}});
  EXPECT_FALSE(table.process(2).has_lost_maps);
  EXPECT_EQ(table.process(1).space->find(4096), nullptr);
  EXPECT_NE(table.process(2).space->find(4096), nullptr);
}

}  // namespace
}  // namespace perfpipe::process
