#include <algorithm>
#include <random>

#include "decoded.h"
#include "support/ndjson_text.h"
#include "support/sample_recordings.h"

namespace perfpipe::testing {
namespace {

using ::testing::IsEmpty;

// Dumps of three rings in rounds, as a recorder writes them: each ring is read up to a moment of
// its own within the round.
RecordingBuilder with_random_rounds(unsigned seed, RecordingBuilder b = with_everything(),
                                    std::vector<u64>* times = nullptr) {
  std::mt19937 random(seed);
  std::array<u64, 3> reached = {100, 100, 100};
  for (u64 start = 100; start < 600; start += 100) {
    std::string dumps;
    for (u32 ring = 0; ring < reached.size(); ++ring) {
      const u64 until = start + random() % 100;
      for (u64& time = reached[ring]; time < until; time += 1 + random() % 50) {
        const bool is_map = random() % 5 == 0;
        if (times != nullptr && !is_map) times->push_back(time);
        dumps += is_map ? b.mmap2("/lib\xff", time)
                        : b.sample(time, ring, std::vector<u64>(random() % 4, time));
      }
    }
    b.data += (seed % 2 == 0 ? dumps : b.compressed(dumps, 83, 64)) + b.round();
  }
  return b;
}

std::vector<std::string> sorted_records(const Decoded& decoded) {
  std::vector<std::string> lines = decoded.lines();
  std::erase_if(lines,
                [](const std::string& line) { return line.starts_with(R"({"type":"damage")"); });
  std::ranges::sort(lines);
  return lines;
}

TEST(Property, RoundsComeOutInTimeOrder) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    std::vector<u64> expected;
    const RecordingBuilder b = with_random_rounds(seed, {}, &expected);
    std::ranges::sort(expected);
    ASSERT_FALSE(expected.empty());
    ASSERT_EQ(decode(b.pipe()).times(), expected) << "seed " << seed;
  }
}

TEST(Property, AnyChunkingGivesTheSameRecords) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    std::mt19937 random(seed);
    std::string bytes = with_random_rounds(seed).pipe();
    if (seed % 3 == 0) bytes.resize(bytes.size() - random() % 500);
    std::vector<size_t> sizes(1 + seed % 7);
    for (size_t& size : sizes) size = 1 + random() % (1 + 10 * seed);
    ASSERT_EQ(decode_in_pieces(bytes, sizes).text, decode(bytes).text) << "seed " << seed;
  }
}

TEST(Property, EveryTruncationGivesASubset) {
  for (const unsigned seed : {0, 1}) {
    // Without stored names, which a cut would take away from the samples that it leaves.
    RecordingBuilder b = with_random_rounds(seed, {});
    b.features[3] = b.pack().str("host");
    for (const std::string& bytes : {b.pipe(), b.file()}) {
      const std::vector<std::string> all = sorted_records(decode(bytes));
      size_t previous_count = 0;
      for (size_t size = 8; size < bytes.size(); ++size) {
        const std::vector<std::string> some = sorted_records(decode(bytes.substr(0, size)));
        ASSERT_TRUE(std::ranges::includes(all, some)) << size;
        ASSERT_GE(some.size(), std::exchange(previous_count, some.size())) << size;
      }
    }
  }
}

TEST(Property, EveryTruncationOfAFileIsNoticed) {
  const std::string bytes = with_everything().file();
  ASSERT_THAT(decode(bytes).of_type("damage"), IsEmpty());
  for (size_t size = 8; size < bytes.size(); size += 5) {
    ASSERT_FALSE(decode(bytes.substr(0, size)).of_type("damage").empty()) << size;
  }
}

TEST(Property, NdjsonCarriesAllThatRawFramesDo) {
  for (const RecordingBuilder& b : {with_full_samples(), with_random_rounds(1)}) {
    const std::string text = decode(b.file()).text + "{\"type\":\"end\"}\n";
    EXPECT_EQ(rewritten_ndjson(text), text);
  }
}

}  // namespace
}  // namespace perfpipe::testing
