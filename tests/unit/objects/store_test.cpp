#include "code/objects/store.h"

#include <gtest/gtest.h>

#include <thread>

#include "support/scratch_tree.h"

namespace perfpipe::objects {
namespace {

Origin recording_at(u64 wall) {
  Origin origin;
  origin.clocks = {.wall = wall};
  return origin;
}

ObjectId with_build_id(const std::string& bytes) { return {"/app", BuildId(bytes), std::nullopt}; }

// File times can be as coarse as the kernel's tick.
void tick() { std::this_thread::sleep_for(std::chrono::milliseconds(11)); }

class StoreTest : public ::testing::Test {
 protected:
  static constexpr u64 kStart = 1'700'000'000'123'456'789;

  VerifiedFile file_of(const std::string& contents) {
    tick();
    VerifiedFile file{open_regular_file(tree_.write(fmt::format("{}", ++serial_), contents))};
    file.status = file.fd.status();
    return file;
  }

  std::string found(const ObjectId& id, std::optional<u64> time = {}, u64 start = kStart) const {
    return read_file(store_.find(id, recording_at(start), time).value_or("")).value_or("nothing");
  }

  void keep_version(const ObjectId& id, u64 since, const std::string& contents) {
    const VerifiedFile file = file_of(contents);
    store_.note_version(id.inode.value_or(Inode()), recording_at(kStart), since, file.status);
    store_.keep(id, file);
  }

  Store next_recording(u64 blocks = 3) const {
    return Store(tree_.root() + "/cache/perfpipe", blocks * 4096);
  }

  test::ScratchTree tree_;
  Store store_ = next_recording();
  int serial_ = 0;
};

TEST_F(StoreTest, FindsAnIdHoweverARecordingPadsIt) {
  store_.keep(with_build_id("12345678"), file_of("image"));
  EXPECT_EQ(found(with_build_id("12345678" + std::string(12, '\0'))), "image");
  EXPECT_EQ(found(with_build_id("12345679")), "nothing");
}

TEST_F(StoreTest, KeepsNoFileThatChangedAfterItWasVerified) {
  const VerifiedFile file = file_of("image");
  tick();
  tree_.write("1", "other");
  store_.keep(with_build_id("id"), file);
  EXPECT_EQ(found(with_build_id("id")), "nothing");
}

TEST_F(StoreTest, KeepsAFileThatWasOnlyDeleted) {
  const VerifiedFile file = file_of("image");
  tick();
  std::filesystem::remove(tree_.root() + "/1");
  store_.keep(with_build_id("id"), file);
  EXPECT_EQ(found(with_build_id("id")), "image");
}

TEST_F(StoreTest, TheNewestFileWithAnIdWins) {
  store_.keep(with_build_id("id"), file_of("older"));
  store_.keep(with_build_id("id"), file_of("newer"));
  EXPECT_EQ(found(with_build_id("id")), "newer");
}

TEST_F(StoreTest, AVersionServesOnlyItsRecordingAndItsTime) {
  const ObjectId id{"/app", {}, Inode{8, 1, 42, 7}};
  keep_version(id, 10'000, "first");
  EXPECT_EQ(found(id), "first");
  store_.note_version(Inode{8, 1, 42, 7}, recording_at(kStart), 20'000, std::nullopt);
  EXPECT_EQ(found(id, 5'000), "nothing");
  EXPECT_EQ(found(id, 10'000), "first");
  EXPECT_EQ(found(id, 20'000), "nothing");
  EXPECT_EQ(found(id), "nothing");
  EXPECT_EQ(found(id, 10'000, kStart + 1'000'000), "nothing");
  EXPECT_EQ(found(id, 10'000, 1'700'000'000'123'456'800), "first");  // after jq
}

TEST_F(StoreTest, FilesWithOneIdAreToldApartByPathAndTime) {
  Store store = next_recording(100);
  const auto keep = [&](const ObjectId& id, u64 since, const std::string& contents) {
    const VerifiedFile file = file_of(contents);
    store.note_build(id, recording_at(kStart), since, file.status);
    store.keep(id, file);
  };
  const ObjectId first{"/first", BuildId("id"), {}};
  const ObjectId second{"/second", BuildId("id"), {}};
  keep(first, 10'000, "first");
  keep(second, 20'000, "second");
  keep(first, 30'000, "rebuilt");
  EXPECT_EQ(found(first, 25'000), "first");
  EXPECT_EQ(found(second, 35'000), "second");
  EXPECT_EQ(found(first, 35'000), "rebuilt");
}

TEST_F(StoreTest, TheLeastRecentlyUsedMakesRoom) {
  const VerifiedFile first = file_of("a");
  store_.keep(with_build_id("a"), first);
  for (const char* name : {"b", "c"}) store_.keep(with_build_id(name), file_of(name));
  tick();
  store_.keep(with_build_id("a"), first);
  next_recording().keep(with_build_id("d"), file_of("d"));
  EXPECT_EQ(found(with_build_id("a")), "a");
  EXPECT_EQ(found(with_build_id("b")), "nothing");
  EXPECT_EQ(found(with_build_id("c")), "c");
}

TEST_F(StoreTest, ACopyOfAFileThatIsStillThereGoesFirst) {
  for (const char* name : {"a", "b"}) store_.keep(with_build_id(name), file_of(name));
  const ObjectId installed{tree_.root() + "/3", BuildId("c"), {}};
  store_.keep(installed, file_of("c"));
  next_recording().keep(with_build_id("d"), file_of("d"));
  EXPECT_EQ(found(with_build_id("a")), "a");
  EXPECT_EQ(found(installed), "nothing");
}

TEST_F(StoreTest, NoCopyDrivesOutAListOrItsOwnRecordingsCopies) {
  const std::string list = tree_.write("cache/perfpipe/1-2.map", "1000 10 generated");
  EXPECT_THROW(store_.keep(with_build_id("a"), file_of(std::string(10'000, 'a'))), Error);
  store_.keep(with_build_id("b"), file_of(std::string(5'000, 'b')));
  EXPECT_THROW(store_.keep(with_build_id("c"), file_of("c")), Error);
  EXPECT_EQ(found(with_build_id("b")).size(), 5'000);
  EXPECT_EQ(read_file(list), "1000 10 generated");
}

TEST_F(StoreTest, AFileBeyondTheCapEvictsNothing) {
  store_.keep(with_build_id("a"), file_of("a"));
  EXPECT_THROW(store_.keep(with_build_id("b"), file_of(std::string(20'000, 'b'))), Error);
  EXPECT_EQ(found(with_build_id("a")), "a");
}

}  // namespace
}  // namespace perfpipe::objects
