#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "process/table.h"

namespace perfpipe::process {
namespace {

RC_GTEST_PROP(AddressSpace, AgreesWithAMapOfEveryByte, ()) {
  constexpr Address kSize = 40;
  AddressSpace space;
  std::array<std::optional<FileOffset>, kSize> model;
  for (int step = *rc::gen::inRange(1, 20); step > 0; --step) {
    const Address start = *rc::gen::resize(100, rc::gen::inRange<Address>(0, kSize));
    const Address end = *rc::gen::resize(100, rc::gen::inRange<Address>(start, kSize + 1));
    const Region region{start, end, step * u64{1000}, nullptr, {}};
    const bool maps = *rc::gen::arbitrary<bool>();
    maps ? space.map(region) : space.unmap(start, end);
    for (Address at = start; at < end; ++at) {
      model[at] = maps ? std::optional(region.offset_of(at)) : std::nullopt;
    }
  }
  for (Address at = 0; at < kSize; ++at) {
    const Region* region = space.find(at);
    RC_ASSERT(model[at] == (region ? std::optional(region->offset_of(at)) : std::nullopt));
  }
}

class Tasks : public ::testing::Test {
 protected:
  void map(i32 pid, const char* path) {
    table.note({"mmap2", {{"pid", pid}, {"start", 100}, {"len", 10}, {"path", path}}});
  }
  void fork(i32 pid, i32 tid, i32 parent) {
    table.note({"fork", {{"pid", pid}, {"tid", tid}, {"ppid", parent}, {"ptid", parent}}});
  }
  void name(i32 pid, const char* comm, bool exec = false) {
    table.note({"comm", {{"pid", pid}, {"tid", pid}, {"comm", comm}, {"exec", exec}}});
  }
  void exit(i32 pid, i32 tid) { table.note({"exit", {{"pid", pid}, {"tid", tid}}}); }
  void exit_many_others() {
    for (i32 pid = 1000; pid < 2000; ++pid) exit(pid, pid);
  }
  std::string mapped_in(i32 pid) {
    const Region* region = table.process(pid).space->find(105);
    return region ? region->object->path : "nothing";
  }

  Table table;
};

TEST_F(Tasks, AChildStartsAsItsParentAndThenGoesItsOwnWay) {
  name(1, "sh");
  map(1, "/parent");
  fork(2, 2, 1);
  EXPECT_EQ(Table::thread(table.process(2), 2).comm, "sh");
  map(1, "/later");
  EXPECT_EQ(mapped_in(2), "/parent");
  name(2, "ls", true);
  EXPECT_EQ(mapped_in(2), "nothing");
  EXPECT_EQ(mapped_in(1), "/later");
}

TEST_F(Tasks, AProcessOutlivesItsExitForAWhile) {
  map(1, "/a");
  exit(1, 1);
  EXPECT_EQ(mapped_in(1), "/a");
  exit_many_others();
  EXPECT_EQ(mapped_in(1), "nothing");
}

TEST_F(Tasks, AProcessLivesAsLongAsAnyThread) {
  map(1, "/a");
  fork(1, 2, 1);
  exit(1, 1);
  exit_many_others();
  EXPECT_EQ(mapped_in(1), "/a");
}

TEST_F(Tasks, AReusedIdInheritsNothingAndIsNotForgotten) {
  map(1, "/parent");
  map(2, "/old");
  exit(2, 2);
  fork(2, 2, 1);
  exit_many_others();
  EXPECT_EQ(mapped_in(2), "/parent");
}

}  // namespace
}  // namespace perfpipe::process
