#include <filesystem>
#include <fstream>

#include "base/error.h"
#include "decoded.h"
#include "support/sample_recordings.h"

namespace perfpipe::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

RecordingBuilder small(RecordingBuilder b = {}) {
  b.data = b.comm("app", 5) + b.sample(20) + b.sample(10);
  return b;
}

TEST(Container, EveryByteOrderAndWordSizeReadsTheSame) {
  for (const auto make : {with_everything, with_full_samples}) {
    for (const size_t long_size : {4, 8}) {
      const RecordingBuilder little = make({.long_size = long_size});
      const RecordingBuilder big = make({.order = std::endian::big, .long_size = long_size});
      EXPECT_THAT(decode(big.file()).of_type("damage"), IsEmpty());
      EXPECT_EQ(decode(big.file()).text, decode(little.file()).text);
      EXPECT_EQ(decode(big.pipe()).text, decode(little.pipe()).text);
    }
  }
}

TEST(Container, BigEndianFlagsAreMirrored) {
  RecordingBuilder b{.order = std::endian::big};
  b.events[0].flags = {5, 6};
  b.events[0].precise_ip = 2;
  EXPECT_THAT(decode(b.file()).of_type("attr"), is_one_line_with(R"("event":"cpu-clock:upp")"));
}

TEST(Container, FirstHeadersHaveNoFeatures) {
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    for (const u64 size : {56, 72}) {
      const Decoded decoded = decode(
          small({.order = order, .header_size = size, .attr_size = 64, .has_old_magic = true})
              .file());
      EXPECT_THAT(decoded.times(), ElementsAre(10, 20));
      EXPECT_THAT(decoded.of_type("damage"), IsEmpty());
    }
  }
}

TEST(Container, AttrsOfAnySize) {
  for (const u32 size : {64, 72, 96, 136, 144, 400}) {
    EXPECT_THAT(decode(small({.attr_size = size}).file()).times(), ElementsAre(10, 20));
    EXPECT_THAT(decode(small({.attr_size = size}).pipe()).times(), ElementsAre(10, 20));
  }
}

TEST(Container, FileModeArrivesThroughAPipe) {
  const std::string file = with_everything().file();
  EXPECT_EQ(decode_in_pieces(file, {100}).text, decode(file).text);
}

TEST(Container, ARecordingWithoutDataIsWhole) {
  RecordingBuilder b;
  b.features[3] = b.pack().str("host");
  const Decoded decoded = decode(b.file());
  EXPECT_THAT(decoded.of_type("feature"), is_one_line_with("host"));
  EXPECT_THAT(decoded.of_type("damage"), IsEmpty());
}

TEST(Container, BothKindsOfCompressedRecordSplitRecordsAnywhere) {
  RecordingBuilder plain;
  for (u64 time = 1; time < 30'000; ++time) plain.data += plain.sample(time * 7919 % 30'011);
  for (const u32 type : {81, 83}) {
    RecordingBuilder b;
    b.data = b.compressed(plain.data, type, 1001);
    EXPECT_EQ(decode(b.file()).text, decode(plain.file()).text);
  }
}

TEST(Container, PipeModeRecordingsMayFollowEachOther) {
  const std::string first = small().pipe();
  const std::string second = with_full_samples({.order = std::endian::big}).pipe();
  EXPECT_EQ(decode(first + second).text, decode(first).text + decode(second).text);
}

TEST(Container, SimpleperfKeepsPartOfALongSizeInMisc) {
  RecordingBuilder b;
  b.data = std::string(b.pack().w32(32769).w16(2).w16(8)) + std::string(2 << 16, 'x') + b.sample(1);
  const Decoded decoded = decode(b.file());
  EXPECT_THAT(decoded.of_type("unknown"), is_one_line_with(R"("number":32769,"size":131080)"));
  EXPECT_THAT(decoded.times(), ElementsAre(1));
}

TEST(Container, WithoutInterestInDataItIsNotRead) {
  RecordingBuilder b = small();
  b.data += std::string(8, '\0');
  b.features[3] = b.pack().str("host");
  for (const std::string& bytes : {b.file(), b.pipe()}) {
    EXPECT_THAT(decode(bytes, {.data = false}).lines(),
                ElementsAre(HasSubstr("header"), HasSubstr("host"), HasSubstr("attr")));
  }
}

class Directory : public ::testing::Test {
 protected:
  Directory() {
    EXPECT_NE(mkdtemp(path_.data()), nullptr);
    b_.features[24] = b_.pack().w64(1);
    b_.data = b_.comm("app", 0);
  }
  ~Directory() override { std::filesystem::remove_all(path_); }

  void put(const std::string& name, const std::string& bytes) {
    std::ofstream(path_ + '/' + name) << bytes;
  }
  Decoded read() { return decode(io::Input::open(path_)); }

  std::string path_ = ::testing::TempDir() + "/directory-XXXXXX";
  RecordingBuilder b_;
};

TEST_F(Directory, FilesAreMergedByTime) {
  put("data", b_.file());
  put("data.0", b_.sample(10) + b_.sample(40));
  put("data.1", "");
  put("data.2", b_.compressed(b_.sample(20) + b_.sample(50), 81, 30));
  put("data.10", b_.compressed(b_.sample(30), 83, 30));
  const Decoded decoded = read();
  EXPECT_THAT(decoded.times(), ElementsAre(10, 20, 30, 40, 50));
  EXPECT_THAT(decoded.of_type("comm"), is_one_line_with("app"));
  EXPECT_THAT(decoded.of_type("damage"), IsEmpty());
}

TEST_F(Directory, LargeFilesOfUnevenPaceStayInOrder) {
  // Large samples, so that few of them fill more than the reader lets wait.
  const std::string padding(20'000, '\0');
  std::array<std::string, 3> rings;
  for (u64 time = 1; time <= 1500; ++time) {
    rings[time % 50 == 0 ? 2 : time % 2] +=
        b_.record(PERF_RECORD_SAMPLE, b_.sample(time).substr(8) + padding);
  }
  put("data", b_.file());
  put("data.0", rings[0]);
  put("data.1", b_.compressed(rings[1], 81, 100));
  put("data.2", rings[2]);
  const std::vector<u64> times = read().times();
  EXPECT_EQ(times.size(), 1500);
  EXPECT_TRUE(std::ranges::is_sorted(times));
}

TEST_F(Directory, DamageInOneFileSparesTheOthers) {
  put("data", b_.file());
  put("data.0", b_.sample(10) + b_.sample(40).substr(0, 20));
  put("data.1", b_.sample(50));
  const Decoded decoded = read();
  EXPECT_THAT(decoded.times(), ElementsAre(10, 50));
  EXPECT_THAT(decoded.of_type("damage"), is_one_line_with(R"("input":"data.0")"));
}

TEST_F(Directory, ItsFirstFileAloneIsNotTheRecording) {
  EXPECT_THAT(decode(b_.file()).of_type("damage"), is_one_line_with("name their directory"));
}

TEST_F(Directory, AnyOtherIsRefused) { EXPECT_THROW(read(), Error); }

}  // namespace
}  // namespace perfpipe::testing
