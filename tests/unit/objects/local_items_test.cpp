#include "views/buildids/local_items.h"

#include <elf.h>
#include <gtest/gtest.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

namespace perfpipe::buildids {
namespace {

namespace fs = std::filesystem;

void put_file(const fs::path& path, const std::string& contents) {
  fs::create_directories(path.parent_path());
  std::ofstream(path) << contents;
}

std::string build_id_note(const std::string& id) {
  const Elf64_Nhdr header{4, static_cast<u32>(id.size()), NT_GNU_BUILD_ID};
  return std::string(bytes_of(&header)) + "GNU" + '\0' + id;
}

TEST(LoadedModules, AreListedByTheirFilesWhereThoseAreKnown) {
  const fs::path root = ::testing::TempDir() + "modules-" + std::to_string(getpid());
  utsname system{};
  uname(&system);
  const std::string folder = std::string("/lib/modules/") + system.release;
  put_file(root / "sys/module/snd_pcm/notes/.note.gnu.build-id", build_id_note("1234"));
  put_file(root / "sys/module/loose/notes/.note.gnu.build-id", build_id_note("5678"));
  put_file(root / "sys/module/built_in/uevent", "");
  put_file(root.string() + folder + "/modules.dep", "sound/snd-pcm.ko.xz: sound/snd.ko.xz\n");

  const std::vector<Item> items = loaded_module_items(root);
  fs::remove_all(root);
  ASSERT_EQ(items.size(), 2);
  EXPECT_EQ(items[0].id, (ObjectId{"[loose]", BuildId("5678"), {}}));
  EXPECT_EQ(items[1].id, (ObjectId{folder + "/sound/snd-pcm.ko.xz", BuildId("1234"), {}}));
}

}  // namespace
}  // namespace perfpipe::buildids
