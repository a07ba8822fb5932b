#include "record/host/system.h"

#include <gmock/gmock.h>

#include "record/host/kernel_maps.h"
#include "record/host/procfs.h"
#include "support/scratch_tree.h"

namespace perfpipe::recorder {
namespace {

using ::testing::ElementsAre;
using ::testing::Optional;

TEST(CpuList, ReadsRangesAndRefusesTheRest) {
  EXPECT_THAT(parse_cpu_list("5,0-2,1"), Optional(ElementsAre(0, 1, 2, 5)));
  for (const char* text : {"", "1-", "-1", "2-1", "1,,2", "x", "0-99999"}) {
    EXPECT_EQ(parse_cpu_list(text), std::nullopt) << text;
  }
}

TEST(Procfs, ANameMayHoldAnything) {
  const TaskStat stat =
      TaskStat::parse("7 (a) Z 1 (\nb) S 3 7 7 0 -1 0 0 0 0 0 0 0 0 0 20 0 2 0 500 0\n")
          .value_or(TaskStat());
  EXPECT_EQ(stat.comm, "a) Z 1 (\nb");
  EXPECT_FALSE(stat.exited);
  EXPECT_EQ(stat.parent, 3);
  EXPECT_EQ(stat.thread_count, 2U);
}

TEST(Procfs, MapsAreSpelledAsInRecords) {
  const std::vector<ProcMap> maps =
      parse_maps(7,
                 "401000-403000 r-xp 00001000 103:0a 42     /my app\\012.so (deleted)\n"
                 "7f00-8f00 rwxp 00000000 00:00 0 \n");
  ASSERT_EQ(maps.size(), 2U);
  EXPECT_EQ(maps[0].mapping.object,
            (ObjectId{"/my app\n.so (deleted)", {}, Inode{259, 10, 42, 0}}));
  EXPECT_EQ(maps[0].mapping.size, 0x2000U);
  EXPECT_EQ(maps[0].mapping.pgoff, 0x1000U);
  EXPECT_EQ(maps[1].mapping.object.path, "//anon");
}

std::vector<std::string> kernel_maps_in(const test::ScratchTree& tree) {
  std::vector<std::string> lines;
  for (const Mapping& map : kernel_maps(tree.root())) {
    lines.push_back(fmt::format("{} {:x}+{:x} {}", map.object.path, map.start, map.size,
                                map.object.build_id.hex()));
  }
  return lines;
}

std::string build_id_note(const std::string& four_bytes) {
  return std::string("\4\0\0\0\4\0\0\0\3\0\0\0GNU\0", 16) + four_bytes;
}

TEST(KernelMaps, ModulesHaveBuildIdsAndDoNotOverlap) {
  const test::ScratchTree tree;
  tree.write("proc/kallsyms", "0000000000001000 A irq_text\nffffffff9a000000 T _text\n");
  tree.write("proc/iomem", "00100000-bfffffff : System RAM\n  01000000-01ffffff : Kernel code\n");
  tree.write("proc/modules",
             "kvm_amd 4096 0 - Live 0xffffffffc0002000\n"
             "kvm 65536 1 kvm_amd, Live 0xffffffffc0000000 (OE)\n");
  tree.write("sys/kernel/notes", build_id_note("\x01\x02\x03\x04"));
  tree.write("sys/module/kvm/notes/.note.gnu.build-id", build_id_note("\x0a\x0b\x0c\x0d"));
  EXPECT_THAT(
      kernel_maps_in(tree),
      ElementsAre("[kernel.kallsyms]_text ffffffff9a000000+1000000 01020304",
                  "[kvm] ffffffffc0000000+2000 0a0b0c0d", "[kvm_amd] ffffffffc0002000+1000 "));
}

TEST(KernelMaps, HiddenAddressesLeaveTheBuildId) {
  const test::ScratchTree tree;
  tree.write("proc/kallsyms", "0000000000000000 T _text\n");
  tree.write("proc/modules", "kvm 65536 1 - Live 0x0000000000000000\n");
  tree.write("sys/kernel/notes", build_id_note("\x01\x02\x03\x04"));
  EXPECT_THAT(kernel_maps_in(tree), ElementsAre("[kernel.kallsyms]_text 0+0 01020304"));
}

}  // namespace
}  // namespace perfpipe::recorder
