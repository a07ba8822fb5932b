// Properties of folding as a whole: samples or folded text in, folded text out.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>
#include <sys/mman.h>

#include <algorithm>
#include <map>
#include <random>

#include "formats/folded/reader.h"
#include "formats/folded/writer.h"
#include "io/mapped_file.h"
#include "profile/aggregator.h"

namespace perfpipe::profile {
namespace {

using Names = std::vector<std::string>;
using Samples = std::vector<std::pair<Names, u32>>;  // a comm and frames, and a period

std::string fold_with(const std::function<void(Aggregator&)>& feed) {
  io::Output output(Fd(memfd_create("folded", 0)), "folded");
  const Log log("test", -1);
  folded::Writer writer(output, false);
  Aggregator aggregator({}, writer, log);
  feed(aggregator);
  writer.write(aggregator.take_one("").stacks);
  output.finish();
  return std::string(io::MappedFile(output.fd()).bytes());
}

std::string fold_samples(const Samples& samples) {
  std::deque<Frame> frames;
  return fold_with([&](Aggregator& aggregator) {
    for (const auto& [names, period] : samples) {
      std::vector<StackEntry> stack;
      for (auto name = names.rbegin(); name + 1 != names.rend(); ++name) {
        Frame& frame = frames.emplace_back();
        frame.id = frames.size() - 1;
        frame.sym = *name;
        stack.push_back({0, &frame});
      }
      Sample sample;
      sample.event = "cycles";
      sample.comm = names.front();
      sample.period = period;
      sample.stack = stack;
      aggregator.on_sample(sample);
    }
  });
}

std::string fold_texts(const std::vector<std::string>& texts) {
  return fold_with([&](Aggregator& aggregator) {
    for (const std::string& text : texts) {
      io::Input input = io::Input::from_bytes(text);
      folded::read_folded(
          input,
          [&](const auto& line) {
            aggregator.add({line.names, line.weight});
          },
          [](const Damage& damage) { FAIL() << damage.cause; });
    }
  });
}

// Few names, so that stacks recur, and such that one often starts another: the order of lines then
// depends on separators and on the digits of weights.
Samples any_samples() {
  const auto name =
      rc::gen::element<std::string>("a", "a 1", "a 5", "a b", "a!", "a:", "a<", "#", "\xff", "7");
  Samples samples(*rc::gen::inRange(0, 60));
  for (auto& [names, period] : samples) {
    names = *rc::gen::container<Names>(*rc::gen::inRange(2, 5), name);
    period = *rc::gen::resize(100, rc::gen::inRange(0, 70));
  }
  return samples;
}

RC_GTEST_PROP(Folding, MatchesAddingAndSortingTheText, ()) {
  Samples samples = any_samples();
  samples.push_back({{"a", "b"}, 1});  // If all stacks ended in numbers, their gaps would be wide.
  std::map<std::string, u64> sums;
  for (const auto& [names, period] : samples) {
    std::string stack;
    for (const std::string& name : names) stack += name + ';';
    stack.back() = ' ';
    sums[stack] += period;
  }
  std::vector<std::string> lines;
  lines.reserve(sums.size());
  for (const auto& [stack, sum] : sums) lines.push_back(stack + std::to_string(sum));
  std::sort(lines.begin(), lines.end());
  std::string expected;
  for (const std::string& line : lines) expected += line + '\n';

  RC_ASSERT(fold_samples(samples) == expected);
}

RC_GTEST_PROP(Folding, PartsAddUpToTheWholeInAnyOrder, (u32 seed)) {
  const Samples samples = any_samples();
  std::vector<Samples> parts(*rc::gen::inRange(1, 6));
  std::mt19937 random(seed);
  for (const auto& sample : samples) parts[random() % parts.size()].push_back(sample);
  std::vector<std::string> texts(parts.size());
  std::transform(parts.begin(), parts.end(), texts.begin(), fold_samples);
  std::shuffle(texts.begin(), texts.end(), random);

  const std::string whole = fold_samples(samples);
  RC_ASSERT(fold_texts(texts) == whole);
  const std::string last = texts.back();
  texts.pop_back();
  RC_ASSERT(fold_texts({last, fold_texts(texts)}) == whole);
}

TEST(Folding, DecimalsAddUpExactly) {
  EXPECT_EQ(fold_texts({"a 0.1\na 0.2\nb 0.5", "b .5"}), "a 0.3\nb 1\n");
}

}  // namespace
}  // namespace perfpipe::profile
