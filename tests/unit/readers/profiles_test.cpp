// What the writers of perf script text and pprof write, their readers give back.
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "formats/folded/writer.h"
#include "formats/pprof/reader.h"
#include "formats/pprof/writer.h"
#include "formats/script/reader.h"
#include "formats/script/writer.h"
#include "support/ndjson_text.h"

namespace perfpipe::readers {
namespace {

using testing::captured_output;
using Feed = std::function<void(Sink&)>;

std::string any_of(std::vector<std::string> choices) {
  return *rc::gen::elementOf(std::move(choices));
}

std::string some_frame(Address ip, bool is_inlined) {
  const std::string name =
      any_of({"main", "f", "add", "operator new(unsigned long)", "a::b<int, c (*)(d)>::e", "x+y",
              "LFoo.bar", "JS:*leaf /a b/c.js:1:2", "operator()", "ünï", "main.(*T).run"});
  return fmt::format(R"({{"ip":"0x{:x}","sym":"{}","off":1,"dso":"{}"{}}})", ip, name,
                     any_of({"/bin/app", "/opt/my app (old)/lib.so", "/tmp/x (deleted)"}),
                     is_inlined ? R"(,"inlined":true)" : "");
}

std::string some_samples() {
  std::string text;
  for (int left = *rc::gen::inRange(1, 8); left > 0; --left) {
    std::string stack;
    Address ip = *rc::gen::inRange(1, 1 << 20);
    for (int depth = *rc::gen::inRange(0, 5); depth > 0; --depth) {
      const bool is_inlined = *rc::gen::inRange(0, 4) == 0;
      stack += some_frame(ip, is_inlined) + ',';
      if (!is_inlined) ip += 16;
    }
    text += fmt::format(R"({{"type":"sample","event":"cycles:u","comm":"{}","pid":7,"tid":{},)"
                        R"("time":{},"period":{},"mode":"user",{}"stack":[{}]}})"
                        "\n",
                        any_of({"app", "my app", "worker 12", "kworker/0:1", "a: b", "12"}),
                        *rc::gen::inRange(7, 10), *rc::gen::inRange(1000, 1 << 30),
                        *rc::gen::inRange(1, 1 << 30), any_of({"", R"("truncated":true,)"}),
                        stack + some_frame(ip, false));
  }
  return text;
}

profile::Profile aggregate(const Feed& feed, const profile::AggregatorOptions& options,
                           profile::Labels& labels) {
  const Log log("test", -1);
  profile::Aggregator aggregator(options, labels, log);
  feed(aggregator);
  return aggregator.take_one("cycles:u");
}

std::string folded(const Feed& feed, profile::Weighting weighting = profile::Weighting::kPeriod) {
  profile::AggregatorOptions options;
  options.weighting = weighting;
  return captured_output([&](io::Output& output) {
    folded::Writer writer(output, true);
    writer.write(aggregate(feed, options, writer).stacks);
  });
}

Feed from_ndjson(const std::string& text) {
  return [text](Sink& sink) { testing::feed_ndjson(text, sink); };
}

Feed from(void (*read)(io::Input&, Sink&), const std::string& bytes) {
  return [=](Sink& sink) {
    io::Input input = io::Input::from_bytes(bytes);
    if (bytes.starts_with("\x1f\x8b")) input.begin_decompressing(io::Decompressor::Format::kGzip);
    Splitter splitter(sink);
    read(input, splitter);
  };
}

std::string script_of(const Feed& feed) {
  return captured_output([&](io::Output& output) {
    script::Writer writer(output, {});
    feed(writer);
  });
}

std::string pprof_of(const Feed& feed) {
  profile::AggregatorOptions options;
  options.keep_task = true;
  pprof::Writer writer(options);
  std::vector<profile::Profile> profiles;
  profiles.push_back(aggregate(feed, options, writer));
  return captured_output([&](io::Output& output) { writer.write(profiles, output); });
}

RC_GTEST_PROP(ScriptText, FoldsAsTheSamplesThatItWasPrintedFrom, ()) {
  const Feed samples = from_ndjson(some_samples());
  RC_ASSERT(folded(from(script::read, script_of(samples))) == folded(samples));
}

RC_GTEST_PROP(ScriptText, KeepsEverySampleBeforeACut, ()) {
  const Feed samples = from_ndjson(some_samples());
  const std::string whole = script_of(samples);
  const std::string cut = whole + whole.substr(0, *rc::gen::inRange<size_t>(0, whole.size()));
  pprof::Writer labels({});
  RC_ASSERT(aggregate(from(script::read, cut), {}, labels).samples >=
            aggregate(samples, {}, labels).samples);
}

RC_GTEST_PROP(Pprof, GivesBackTheWeightsAndCountsOfItsSamples, ()) {
  const Feed samples = from_ndjson(some_samples());
  const Feed read_back = from(pprof::read, pprof_of(samples));
  for (const auto weighting : {profile::Weighting::kPeriod, profile::Weighting::kSamples}) {
    RC_ASSERT(folded(read_back, weighting) == folded(samples, weighting));
  }
}

}  // namespace
}  // namespace perfpipe::readers
