#include "decoded.h"
#include "support/sample_recordings.h"

namespace perfpipe::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;

TEST(Damage, AKilledRecorderLeavesItsRecords) {
  RecordingBuilder b;
  b.features[3] = b.pack().str("host");
  b.data = b.sample(20) + b.sample(10);
  const Decoded decoded = decode(b.file(false));
  EXPECT_THAT(decoded.times(), ElementsAre(10, 20));
  EXPECT_THAT(decoded.lines().back(), HasSubstr("never finished"));
}

TEST(Damage, ACutRecordIsPlaced) {
  RecordingBuilder b;
  b.data = b.sample(10);
  const std::string whole = b.pipe();
  const Decoded decoded = decode(whole + b.sample(20).substr(0, 30));
  EXPECT_THAT(decoded.times(), ElementsAre(10));
  EXPECT_THAT(decoded.of_type("damage"),
              is_one_line_with(R"("offset":)" + std::to_string(whole.size())));
}

TEST(Damage, ASizeOfZeroEndsTheReading) {
  RecordingBuilder b;
  b.data = b.sample(10) + std::string(64, '\0') + b.sample(20);
  const Decoded decoded = decode(b.file());
  EXPECT_THAT(decoded.times(), ElementsAre(10));
  EXPECT_THAT(decoded.of_type("damage"), is_one_line_with("size of 0"));
}

TEST(Damage, TextIsNotTakenForARecord) {
  RecordingBuilder b;
  b.data = b.sample(10) + "Hello, world\n" + std::string(40'000, '\0');
  EXPECT_THAT(decode(b.pipe()).lines().back(), HasSubstr("text in place of a record"));
}

TEST(Damage, ABadCountCostsOnlyItsRecord) {
  RecordingBuilder b;
  std::string bad = b.sample(20);
  bad.replace(bad.size() - 8, 8, b.pack().w64(u64{1} << 61));
  b.data = b.sample(10) + bad + b.sample(30);
  const Decoded decoded = decode(b.file());
  EXPECT_THAT(decoded.times(), ElementsAre(10, 30));
  EXPECT_THAT(decoded.of_type("damage"), is_one_line_with("callchain"));
}

TEST(Damage, ABadFeatureCostsOnlyItself) {
  RecordingBuilder b;
  b.features[11] = b.pack().w32(~0U);
  b.features[21] = b.pack().words({1, 2});
  const Decoded decoded = decode(b.file());
  EXPECT_THAT(decoded.of_type("feature"), is_one_line_with("sample_time"));
  EXPECT_THAT(decoded.of_type("damage"), is_one_line_with("cmdline"));
}

TEST(Damage, ManyPlacesAreCounted) {
  RecordingBuilder b;
  for (int i = 0; i < 100; ++i) b.data += b.record(PERF_RECORD_SAMPLE);
  const auto damage = decode(b.file()).of_type("damage");
  ASSERT_THAT(damage, SizeIs(20));
  EXPECT_THAT(damage.back(), HasSubstr(R"("unlisted":80)"));
}

TEST(Damage, ASampleNeedsAnAttr) {
  RecordingBuilder b{.events = {}};
  b.data = b.sample(10);
  EXPECT_THAT(decode(b.pipe()).of_type("damage"), is_one_line_with("no event"));
}

TEST(Damage, ASampleOfAnUnknownIdIsKeptApart) {
  RecordingBuilder b{.events = {{.ids = {1}}, {.config = 1, .ids = {2}}}};
  b.data = b.sample(10, 7, {}, 3);
  const Decoded decoded = decode(b.file());
  EXPECT_THAT(decoded.of_type("sample"), is_one_line_with(R"("event":"[unknown]")"));
  EXPECT_THAT(decoded.of_type("damage"), IsEmpty());
}

TEST(Damage, CompressedDataMayEndInsideARecord) {
  RecordingBuilder b;
  b.data = b.compressed(b.sample(10) + b.sample(20).substr(0, 12), 81, 1000);
  const Decoded decoded = decode(b.file());
  EXPECT_THAT(decoded.times(), ElementsAre(10));
  EXPECT_THAT(decoded.of_type("damage"), is_one_line_with("cut short"));
}

TEST(Damage, CompressionDoesNotNest) {
  RecordingBuilder b;
  b.data = b.compressed(b.compressed(b.sample(10), 81, 1000), 81, 1000);
  EXPECT_THAT(decode(b.file()).of_type("damage"), is_one_line_with("holds another"));
}

TEST(Limits, ExpansionIsRefused) {
  // A frame of run-length blocks, which repeat the byte 0x80 128 Ki times each.
  std::string frame("\x28\xb5\x2f\xfd\x00\x38", 6);
  for (int i = 0; i < 16'000; ++i) frame += std::string("\x02\x00\x10\x80", 4);
  RecordingBuilder b;
  b.data = b.record(81, frame);
  EXPECT_THAT(decode(b.file()).of_type("damage"), is_one_line_with("limit of 128 MiB"));
}

TEST(Limits, TracingDataIsRefusedByItsClaim) {
  RecordingBuilder b;
  b.data = b.record(66, b.pack().w32(~0U));
  EXPECT_THAT(decode(b.pipe()).of_type("damage"), is_one_line_with("limit of 64 MiB"));
}

}  // namespace
}  // namespace perfpipe::testing
