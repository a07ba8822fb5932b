#include "code/objects/identity.h"

#include <gtest/gtest.h>
#include <sys/sysmacros.h>
#include <sys/utsname.h>

#include "base/clock.h"
#include "support/scratch_tree.h"

namespace perfpipe::objects {
namespace {

// The recording's clock reads 0 at this moment.
Origin recording_on_this_host() {
  utsname here{};
  uname(&here);
  Origin origin;
  origin.hostname = here.nodename;
  origin.clocks = {.wall = now(CLOCK_REALTIME)};
  return origin;
}

TEST(Identity, TheRecorderTakesExactlyTheFilesThatAReaderWouldVerify) {
  const test::ScratchTree tree;
  const std::string path = tree.write("app", "code");
  const Fd file = open_regular_file(path);
  const struct stat status = file.status();
  const Origin origin = recording_on_this_host();
  for (const u32 other_device : {0, 1}) {
    for (const u32 other_number : {0, 1}) {
      Mapping mapping;
      mapping.object.path = path;
      mapping.object.inode = {major(status.st_dev), minor(status.st_dev) + other_device,
                              status.st_ino + other_number, 0};
      const bool is_same = other_number == 0 && (other_device == 0 || major(status.st_dev) == 0);
      EXPECT_EQ(open_mapped_file(mapping, -1, std::nullopt).has_value(), is_same);
      EXPECT_EQ(compare_by_inode(file, mapping.object, origin, 1).grade == Likeness::Grade::kSame,
                is_same);
    }
  }
}

}  // namespace
}  // namespace perfpipe::objects
