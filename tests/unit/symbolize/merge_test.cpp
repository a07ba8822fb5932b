#include "stacks/symbolize/merge.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <map>
#include <random>

#include "event/splitter.h"
#include "stacks/symbolize/count_chains.h"
#include "stacks/symbolize/symbolizer.h"

namespace perfpipe::symbolize {
namespace {

// Adds up by all that merging must keep apart.
struct Totals final : Sink {
  void on_sample(Sample& sample) override {
    std::string key = fmt::format("{} {} {} {} {} {}", sample.event, sample.comm.value_or(""),
                                  sample.pid, sample.tid, name_of(sample.mode), sample.truncated);
    for (const auto& [ip, frame] : sample.stack)
      key += fmt::format(" {:x}{}", ip, frame->object->path);
    for (const auto& [ip, site] : sample.sites) key += fmt::format(" {:x}:{}", ip, u64(site));
    sums[key].first += sample.count.value_or(1);
    sums[key].second += sample.period;
    ++lines;
  }

  std::map<std::string, std::pair<u64, u64>> sums;
  size_t lines = 0;
};

RC_GTEST_PROP(Merge, KeepsTheSumsWhateverItsCapacity,
              (const std::vector<u8>& kinds, u16 capacity)) {
  Totals plain;
  Totals merged;
  Merge merger(merged, capacity);
  for (const u8 kind : kinds) {
    const std::vector<SiteEntry> stack(1 + kind % 3, {u64{kind} >> 6, SiteId{kind % 5U}});
    Sample sample;
    sample.event = (kind & 4) != 0 ? "a" : "b";
    sample.tid = kind >> 3 & 1;
    sample.truncated = (kind & 16) != 0;
    sample.period = kind;
    sample.sites = stack;
    plain.on_sample(sample);
    merger.on_sample(sample);
  }
  merger.on_end();
  RC_ASSERT(merged.sums == plain.sums);
}

TEST(Merge, HoldsBackLittleUntilStacksRepeat) {
  Totals merged;
  Merge merger(merged);
  const auto add = [&merger](u64 kind) {
    const std::vector<SiteEntry> stack(50, {kind, SiteId{}});
    Sample sample;
    sample.sites = stack;
    merger.on_sample(sample);
  };
  for (u64 kind = 0; kind < 2000; ++kind) add(kind);
  EXPECT_GT(merged.lines, 1900);
  for (u64 i = 0; i < 20'000; ++i) add(i % 500);
  merger.on_end();
  // The estimate takes some 700 repeats to turn, and then each of the 500 stacks comes out once.
  EXPECT_LT(merged.lines, 2000 + 700 + 500 + 200);
}

TEST(Merge, WhatGoesStraightOnLooksLikeAnySum) {
  struct Checker final : Sink {
    void on_sample(Sample& sample) override {
      EXPECT_FALSE(sample.time || sample.cpu || sample.addr || sample.exact_ip);
      EXPECT_TRUE(sample.regs.empty() && sample.details.empty());
      EXPECT_EQ(sample.ip, sample.sites.front().ip);
      samples += sample.count.value_or(0);
    }
    u64 samples = 0;
  } checker;
  Merge merger(checker);
  for (u64 kind = 0; kind < 3000; ++kind) {
    const std::vector<SiteEntry> stack(50, {kind, SiteId{}});
    Sample sample;
    sample.sites = stack;
    sample.time = sample.addr = sample.ip = sample.cpu = 1;
    sample.exact_ip = true;
    sample.regs.abi = Abi::kX86_64;
    sample.details.add("weight", kind);
    merger.on_sample(sample);
  }
  EXPECT_EQ(checker.samples, 3000);
}

TEST(Merge, AddsUpTheCountersOfAThousandThreads) {
  struct Checker final : Sink {
    void on_sample(Sample& sample) override {
      EXPECT_EQ(sample.count, 5);
      ASSERT_EQ(sample.counters.size(), 2);
      EXPECT_EQ(sample.counters[0].delta, 5 * sample.tid);
      EXPECT_EQ(sample.counters[1].delta, 5);
      ++lines;
    }
    int lines = 0;
  } checker;
  Merge merger(checker);
  for (int i = 0; i < 5 * 1000; ++i) {
    Sample sample;
    sample.tid = i % 1000 * 64;
    const SiteEntry entry{1, SiteId{}};
    const std::vector<Counter> counters = {{"a", u64(sample.tid), {}, {}, {}},
                                           {"b", 1, {}, {}, {}}};
    sample.sites = {&entry, 1};
    sample.counters = counters;
    merger.on_sample(sample);
  }
  merger.on_end();
  EXPECT_EQ(checker.lines, 1000);
}

TEST(Merge, StartsAnotherLineRatherThanOverflow) {
  const SiteEntry entry{1, SiteId{}};
  Sample sample;
  sample.sites = {&entry, 1};
  sample.period = u64{1} << 63;
  Totals merged;
  Merge merger(merged);
  for (int i = 0; i < 3; ++i) merger.on_sample(sample);
  merger.on_end();
  EXPECT_EQ(merged.lines, 3);
}

TEST(CountChains, RestsAfterATableOfNewChainsAndThenTriesAgain) {
  Totals out;
  CountChains counter([](i32) { return false; }, out);
  std::vector<u64> chain(1000, 1);
  u64 added = 0;
  const auto add = [&](u64 kind) {
    Sample sample;
    sample.ip = chain.front();
    sample.callchain = chain;
    chain.back() = kind;
    counter.on_sample(sample);
    ++added;
  };
  // About 2,000 such chains fill a table.
  while (added < 5000) add(added);
  EXPECT_EQ(out.lines, 5000);
  while (added < 40'000) add(0);
  counter.on_end();
  ASSERT_EQ(out.sums.size(), 1);
  EXPECT_EQ(out.sums.begin()->second.first, 40'000);
  EXPECT_LT(out.lines, 30'000);
}

// Two threads and two events, in a process that is renamed and maps another file half-way.
Totals symbolize(bool merge, u64 address_count) {
  constexpr Address kStart = 0x100000;
  Settings settings;
  settings.merge = merge;
  const Log log("test");
  Totals totals;
  Symbolizer symbolizer(settings, log, totals);
  Splitter input(symbolizer);
  std::minstd_rand random(1);
  for (const char* name : {"/no/first", "/no/second"}) {
    input.on_record({"comm", {{"pid", 1}, {"tid", 1}, {"comm", name}}});
    input.on_record(
        {"mmap",
         {{"pid", 1}, {"mode", "user"}, {"start", kStart}, {"len", kStart}, {"path", name}}});
    for (int i = 0; i < 30'000; ++i) {
      const std::vector<u64> chain = {kUserMarker, kStart + random() % address_count,
                                      kStart + 1 + random() % 3};
      Sample sample;
      sample.event = random() % 2 == 0 ? "a" : "b";
      sample.pid = 1;
      sample.tid = 1 + static_cast<i32>(random() % 2);
      sample.mode = CpuMode::kUser;
      sample.ip = chain[1];
      sample.period = random() % 100;
      sample.callchain = chain;
      input.on_sample(sample);
    }
  }
  input.on_end();
  return totals;
}

TEST(Symbolizer, FewStacksComeOutOnceEach) {
  const Totals merged = symbolize(true, 10);
  EXPECT_TRUE(merged.sums == symbolize(false, 10).sums);
  EXPECT_EQ(merged.lines, merged.sums.size());
  EXPECT_NE(merged.sums.begin()->first.find("/no/"), std::string::npos);
}

TEST(Symbolizer, ManyStacksKeepTheirSums) {
  const Totals merged = symbolize(true, 10'000);
  EXPECT_TRUE(merged.sums == symbolize(false, 10'000).sums);
  EXPECT_LT(merged.lines, 60'000);
}

}  // namespace
}  // namespace perfpipe::symbolize
