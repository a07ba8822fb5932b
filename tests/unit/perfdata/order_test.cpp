#include <fcntl.h>
#include <unistd.h>

#include "decoded.h"
#include "event/cpu_mode.h"
#include "formats/perfdata/reader.h"

namespace perfpipe::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

TEST(Order, ARoundMarkerIsNoBarrier) {
  RecordingBuilder b;
  b.data = b.sample(10) + b.sample(40) + b.round() + b.sample(20) + b.sample(50) + b.round() +
           b.sample(45);
  EXPECT_THAT(decode(b.pipe()).times(), ElementsAre(10, 20, 40, 45, 50));
}

TEST(Order, ALateRecordIsStillDelivered) {
  RecordingBuilder b;
  b.data = b.sample(40) + b.round() + b.round() + b.sample(10);
  EXPECT_THAT(decode(b.pipe()).times(), ElementsAre(40, 10));
}

TEST(Order, TiesKeepTheOrderOfTheInput) {
  RecordingBuilder b;
  b.data = b.comm("a", 10) + b.comm("d", 20) + b.comm("b", 10) + b.sample(5) + b.comm("c", 10);
  EXPECT_THAT(
      decode(b.file()).of_type("comm"),
      ElementsAre(HasSubstr("\"a\""), HasSubstr("\"b\""), HasSubstr("\"c\""), HasSubstr("\"d\"")));
}

TEST(Order, AMapWithoutATimeStaysBetweenItsSamples) {
  RecordingBuilder b{.events = {{.flags = {}}}};
  b.data = b.sample(10) + b.mmap2("/exec", 0) + b.sample(30) + b.sample(5);
  EXPECT_THAT(decode(b.file()).lines(),
              ElementsAre(HasSubstr("header"), HasSubstr("attr"), HasSubstr(":5,"),
                          HasSubstr(":10,"), HasSubstr("/exec"), HasSubstr(":30,")));
}

TEST(Order, TwoIdleRoundsReleaseEverythingBeforeTheReaderWaits) {
  struct Counter final : Sink {
    void on_record(const Record& /*unused*/) override {}
    void on_sample(Sample& /*unused*/) override { ++samples; }
    int samples = 0;
  } counter;
  RecordingBuilder b;
  b.data = b.sample(20) + b.sample(10) + b.round() + b.round();
  int ends[2];
  ASSERT_EQ(pipe2(ends, O_CLOEXEC), 0);
  Fd writer(ends[1]);
  ASSERT_TRUE(write_all(writer.get(), b.pipe()));
  io::Input input(Fd{ends[0]}, "pipe");
  int samples_before_waiting = 0;
  input.on_blocking([&] {
    samples_before_waiting = counter.samples;
    writer = {};
  });
  perfdata::read(input, counter);
  EXPECT_EQ(samples_before_waiting, 2);
}

std::vector<u64> deferred(u64 cookie) { return {kKernelMarker, 0xf1, kUserDeferredMarker, cookie}; }

TEST(DeferredChain, JoinsEverySampleOfItsCookieInOrder) {
  RecordingBuilder b;
  b.data = b.sample(10, 7, deferred(0xc0)) + b.sample(20, 8, deferred(0xc0)) + b.round() +
           b.round() + b.sample(30, 7, deferred(0xc0)) + b.comm("x", 35) +
           b.deferred_chain(40, 8, 0xc0, {0xb1}) + b.deferred_chain(50, 7, 0xc0, {0xa1, 0xa2});
  const auto of_7 = HasSubstr(R"(["kernel","0xf1","user","0xa1","0xa2"])");
  EXPECT_THAT(decode(b.pipe()).lines(), ElementsAre(HasSubstr("header"), HasSubstr("attr"), of_7,
                                                    HasSubstr(R"(["kernel","0xf1","user","0xb1"])"),
                                                    of_7, HasSubstr("comm")));
}

TEST(DeferredChain, ASampleWhoseFramesNeverComeIsTruncated) {
  RecordingBuilder b;
  b.data = b.sample(10, 7, deferred(1)) + b.sample(20, 7, deferred(2)) +
           b.deferred_chain(30, 7, 2, {0xa1}) + b.sample(40, 7, deferred(3));
  const auto cut = AllOf(HasSubstr(R"("truncated":true)"), HasSubstr(R"(["kernel","0xf1"])"));
  EXPECT_THAT(decode(b.file()).of_type("sample"),
              ElementsAre(cut, Not(HasSubstr("truncated")), cut));
}

TEST(DeferredChain, ALongSleepLosesItsPlaceButNotItsFrames) {
  RecordingBuilder b;
  b.data = b.sample(1, 8, deferred(1));
  const std::string padding(60'000, '\0');
  for (u64 time = 2; time < 400; ++time) {
    b.data += b.record(PERF_RECORD_SAMPLE, b.sample(time).substr(8) + padding);
  }
  b.data += b.deferred_chain(400, 8, 1, {0xa1});
  const Decoded decoded = decode(b.file());
  EXPECT_EQ(decoded.times().size(), 399);
  EXPECT_THAT(decoded.of_type("sample").back(), HasSubstr(R"("user","0xa1"])"));
  EXPECT_THAT(decoded.of_type("callchain_deferred"), IsEmpty());
}

}  // namespace
}  // namespace perfpipe::testing
