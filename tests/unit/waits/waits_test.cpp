#include "stacks/waits/waits.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "event/wait_events.h"

namespace perfpipe::waits {
namespace {

using Times = std::map<std::string, u64>;

// One thread of a recording by pcap-rec --off-cpu. A stack is a word, with a letter for each frame
// from the outermost in. An unknown frame is "?".
class Story final : Sink {
 public:
  explicit Story(bool sees_kernel = false) {
    for (char letter = 'a'; letter <= 'z'; ++letter) {
      objects_.push_back({std::string(1, letter), {}, {}});
      sites::Site site;
      site.frame.object = &objects_.back();
      sites_.add(site);
    }
    waits_.on_record(Record("attr", {{"event", "cpu-clock"},
                                     {"pmu_type", u64{1}},
                                     {"config", "0x0"},
                                     {"freq", u64{1000}},
                                     {"exclude_kernel", !sees_kernel},
                                     {"context_switch", true}}));
    waits_.on_record(Record("attr", {{"event", kWaitStackEvent}}));
    if (sees_kernel) {
      waits_.on_record(
          Record("attr", {{"event", kSwitchStackEvent}, {"pmu_type", u64{1}}, {"config", "0x3"}}));
    }
    sample(kRunDelayEvent, "", 0);
  }

  void pass(u64 length) { time_ += length; }
  void sample(std::string_view event, std::string_view stack, u64 period = kMillisecond) {
    std::vector<SiteEntry> sites;
    for (const char letter : stack) sites.insert(sites.begin(), {1, SiteId(letter - 'a')});
    Sample sample;
    sample.event = event;
    sample.pid = sample.tid = kTid;
    sample.time = time_;
    sample.period = period;
    sample.sites = sites;
    waits_.on_sample(sample);
  }
  void record(const std::string& type, bool is_out = false, bool is_preempted = false) {
    waits_.on_record(Record(type, {{"pid", u64{kTid}},
                                   {"tid", u64{kTid}},
                                   {"time", time_},
                                   {"out", is_out},
                                   {"preempt", is_preempted}}));
  }

  void run(std::string_view stack) {
    pass(kMillisecond);
    sample("cpu-clock", stack);
  }
  // The recorder sees the stack halfway through, unless it is empty.
  void block(u64 length, std::string_view stack) {
    record("switch", true);
    pass(length / 2);
    if (!stack.empty()) sample(kWaitStackEvent, stack);
    pass(length - length / 2);
    record("switch");
  }
  // The kernel samples the switch, unless the stack is empty.
  void be_preempted(u64 length, std::string_view stack = "") {
    if (!stack.empty()) sample(kSwitchStackEvent, stack);
    record("switch", true, true);
    pass(length);
    record("switch");
  }

  u64 elapsed() const { return time_ - kStart; }
  const Times& so_far() const { return times_; }
  const Times& end() {
    sample(kRunDelayEvent, "", 0);
    waits_.on_end();
    return times_;
  }

 private:
  static constexpr i32 kTid = 7;
  static constexpr u64 kStart = 100 * kSecond;

  void on_sample(Sample& sample) override {
    std::string key;
    for (const SiteEntry& entry : sample.sites) {
      key.insert(0, entry.ip == 0 ? "?" : sites_[entry.site].frame.object->path);
    }
    if (sample.state) key.append(" ").append(name_of(*sample.state));
    if (sample.period != 0) times_[key] += sample.period;
  }

  std::deque<ObjectId> objects_;
  sites::SiteTable sites_;
  Waits waits_{sites_, {.comm_of = [](const Sample&) { return std::string_view("app"); }}, *this};
  u64 time_ = kStart;
  Times times_;
};

constexpr u64 kMs = kMillisecond;

TEST(Waits, AnUnseenWaitIsNotChargedToTheSamplesAroundIt) {
  Story story;
  story.run("mc");
  story.block(10 * kMs, "");
  story.run("mc");
  EXPECT_EQ(story.end(), (Times{{"mc", 2 * kMs}, {"? blocked", 10 * kMs}}));
}

TEST(Waits, ASeenWaitStandsForOthersOfAboutItsLength) {
  Story story;
  for (int round = 0; round < 10; ++round) {
    story.run("mc");
    story.block(kMs / 10, round == 5 ? "mb" : "");
    story.run("mc");
    story.block(8 * kMs, "ml");
  }
  story.run("mc");
  story.block(100 * kMs, "");
  EXPECT_EQ(story.end(), (Times{{"mc", 21 * kMs},
                                {"mb blocked", kMs},
                                {"ml blocked", 80 * kMs},
                                {"? blocked", 100 * kMs}}));
}

TEST(Waits, AFarLongerWaitStandsForNoShortOne) {
  Story story;
  story.run("mc");
  story.block(kMs, "");
  story.block(30 * kMs, "ml");
  EXPECT_EQ(story.end(), (Times{{"mc", kMs}, {"? blocked", kMs}, {"ml blocked", 30 * kMs}}));
}

TEST(Waits, OnlyTheBlockedPartOfAWaitCountsAsItsLength) {
  Story story;
  story.block(kMs, "ms");
  story.block(10 * kMs, "ml");
  story.sample(kRunDelayEvent, "", 1);
  story.block(10 * kMs, "");
  story.sample(kRunDelayEvent, "", 9 * kMs);
  EXPECT_EQ(story.end().at("ms runnable"), 9 * kMs);
}

TEST(Waits, TimeOnARunQueueAfterAWakeUpIsRunnable) {
  Story story;
  story.run("mc");
  story.be_preempted(2 * kMs);
  story.run("mc");
  story.block(50 * kMs, "mw");
  story.sample(kRunDelayEvent, "", 5 * kMs);
  EXPECT_EQ(story.end(), (Times{{"mc", 2 * kMs},
                                {"mc runnable", 2 * kMs},
                                {"mw blocked", 47 * kMs},
                                {"mw runnable", 3 * kMs}}));
}

TEST(Waits, AThreadThatGivesWayOftenIsPlacedOnlyByTheCallersThatItNeverLeft) {
  Story story;
  for (const char* stack : {"mpw", "mpr", "mpr"}) story.run(stack);
  for (int count = 0; count < 10; ++count) story.be_preempted(kMs);
  story.run("mpr");
  EXPECT_EQ(story.end().at("mp? runnable"), 10 * kMs);
}

TEST(Waits, OneSeenPreemptionDoesNotOutweighTheSamplesAroundOthers) {
  for (const int seen_round : {0, 7, 15}) {
    Story story(true);
    for (int round = 0; round < 16; ++round) {
      story.run("mc");
      story.be_preempted(4 * kMs, round == seen_round ? "mu" : "");
      story.run("mc");
    }
    EXPECT_EQ(story.end(),
              (Times{{"mc", 32 * kMs}, {"mc runnable", 60 * kMs}, {"mu runnable", 4 * kMs}}));
  }
}

TEST(Waits, APlaceThatIsSeenAgainStandsForThePreemptionsInBetweenAlone) {
  Story story(true);
  for (int round = 0; round < 30; ++round) {
    story.run("mc");
    story.be_preempted(kMs, round == 10 || round == 19 ? "mw" : "");
    story.run("mc");
  }
  EXPECT_EQ(story.end(),
            (Times{{"mc", 60 * kMs}, {"mc runnable", 20 * kMs}, {"mw runnable", 10 * kMs}}));
}

TEST(Waits, ABriefPreemptionStandsForNoLongOne) {
  Story story(true);
  story.be_preempted(kMs, "mw");
  story.run("mc");
  story.be_preempted(100 * kMs);
  story.run("mc");
  story.be_preempted(kMs, "mw");
  EXPECT_EQ(story.end().at("mc runnable"), 100 * kMs);
}

TEST(Waits, WhereAThreadGivesWayOftenOneSeenPreemptionStandsForThoseOfTheSameWork) {
  Story story(true);
  const auto work = [&](std::string_view stack, std::string_view seen) {
    for (int count = 0; count < 20; ++count) story.run(stack);
    for (int round = 0; round < 10; ++round) {
      for (int count = 0; count < 5; ++count) {
        story.be_preempted(kMs / 10, round == 5 && count == 0 ? seen : "");
      }
      story.run(stack);
    }
  };
  work("ma", "");
  work("mb", "mw");
  work("mc", "");
  const Times& times = story.end();
  EXPECT_EQ(times.at("ma? runnable"), 5 * kMs);
  EXPECT_EQ(times.at("mw runnable"), 5 * kMs);
  EXPECT_EQ(times.at("mc? runnable"), 5 * kMs);
}

TEST(Waits, APreemptionAfterALongGapGetsNoStackFromBeforeIt) {
  Story story(true);
  story.run("mc");
  story.be_preempted(kMs, "mw");
  story.pass(100 * kMs);
  story.be_preempted(kMs);
  story.run("mc");
  EXPECT_EQ(story.end().at("? runnable"), kMs);
}

TEST(Waits, AnOrdinaryUsersPreemptionIsNotHeldBack) {
  Story story;
  story.run("mc");
  story.be_preempted(4 * kMs);
  story.run("mc");
  EXPECT_EQ(story.so_far(), (Times{{"mc", 2 * kMs}, {"mc runnable", 4 * kMs}}));
}

TEST(Waits, TimeInTheKernelDoesNotInflateAUsersSample) {
  Story story;
  story.run("ma");
  story.pass(300 * kMs);
  story.run("mb");
  EXPECT_EQ(story.end(), (Times{{"ma", kMs}, {"mb", kMs}, {"?", 300 * kMs}}));
}

TEST(Waits, AWaitComesOutWhileItLasts) {
  Story story;
  story.sample(kWaitStackEvent, "mw");
  story.pass(600 * kMs);
  story.sample(kRunDelayEvent, "", 0);
  EXPECT_EQ(story.so_far(), (Times{{"mw blocked", 600 * kMs}}));
}

TEST(Waits, AWaitWhoseEndWasLostKeepsNoStack) {
  Story story;
  story.run("mc");
  story.record("switch", true);
  story.sample(kWaitStackEvent, "mw");
  story.pass(100 * kMs);
  story.record("lost");
  story.block(50 * kMs, "mx");
  EXPECT_EQ(story.end(), (Times{{"mc", kMs}, {"? blocked", 100 * kMs}, {"mx blocked", 50 * kMs}}));
}

RC_GTEST_PROP(Waits, EveryMomentIsChargedOnceWhateverIsMissing,
              (const std::vector<u16>& steps, bool sees_kernel)) {
  Story story(sees_kernel);
  for (const u16 step : steps) {
    const u64 length = u64{1} << (step >> 4) % 32;
    switch (step % 10) {
      case 0: story.run("ma"); break;
      case 1: story.block(length, "mb"); break;
      case 2: story.block(length, ""); break;
      case 3: story.be_preempted(length); break;
      case 4: story.pass(length); break;
      case 5: story.sample(kRunDelayEvent, "", length); break;
      case 6: story.sample(kSwitchStackEvent, "ms"); break;
      case 7: story.record("switch", true); break;
      case 8: story.record("switch"); break;
      default: story.record("lost");
    }
  }
  u64 total = 0;
  for (const auto& [stack, time] : story.end()) total += time;
  RC_ASSERT(total == story.elapsed());
}

}  // namespace
}  // namespace perfpipe::waits
