#include <fmt/format.h>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <map>

#include "base/error.h"
#include "base/text.h"
#include "formats/ndjson/fields.h"
#include "support/ndjson_text.h"

namespace perfpipe::ndjson {
namespace {

using ::testing::AllOf;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using testing::rewritten_ndjson;

constexpr std::string_view kSample =
    R"({"type":"sample","event":"e","comm":"c","pid":-1,"tid":2,"time":1700000000000000000,)"
    R"("period":3,"mode":"user","ip":"0x10","truncated":true,"mine":[1.5,null,{}],"stack":[)"
    R"({"ip":"0x10","sym":"f::{lambda()#1}","off":0,"dso":"/a","inode":"8:1:2:3","dso_off":"0x1"},)"
    R"({"ip":"0xffffffffffffffff","why":"no-map","mine":{"a":[{"b":1},{"ip":2}]}}]})"
    "\n";

TEST(Ndjson, WritesWhatItReadWithUnknownFieldsAndTypes) {
  const std::string text = std::string(kSample) + R"({"type":"new","n":18446744073709551615})"
                                                  "\n";
  EXPECT_EQ(rewritten_ndjson(text), text);
}

TEST(Ndjson, KeepsRegistersCountersChainsAndStackCopies) {
  const std::string text =
      R"({"type":"sample","event":"e","pid":1,"tid":1,"period":1,"mode":"kernel","addr":"0x0",)"
      R"("read":[{"event":"x","delta":2,"value":5,"id":9}],"regs":{"abi":"x86_64","sp":"0x8"},)"
      R"("user_stack":"00ff","callchain":["kernel","0x1","user","0xfffffffffffff002"]})"
      "\n";
  EXPECT_EQ(rewritten_ndjson(text), text);
}

TEST(Ndjson, ReadsAnySpelling) {
  const std::string pretty =
      "\xef\xbb\xbf{\r\n  \"stack\": [\r\n{ \"sym\": \"f\", \"ip\": \"0x1\" }\r\n],\r\n\r\n"
      "  \"time\": 1.7e+18, \"period\": 2.0, \"type\": \"sample\", \"cpu\": null\r\n}"
      R"({"type":"x","len":18446744073709552000})";
  EXPECT_EQ(rewritten_ndjson(pretty),
            R"({"type":"sample","event":"","pid":-1,"tid":-1,"time":1700000000000000000,)"
            R"("period":2,"mode":"unknown","stack":[{"ip":"0x1","sym":"f"}]})"
            "\n"
            R"({"type":"x","len":1.8446744073709552e+19})"
            "\n");
}

TEST(Ndjson, DoesNotMistakeANestedStackForTheSamples) {
  const auto text = R"({"type":"sample","x":[{"a":1,"stack":[{"ip":"0x1"}]}]})";
  EXPECT_THAT(rewritten_ndjson(text), EndsWith(R"("x":[{"a":1,"stack":[{"ip":"0x1"}]}]})"
                                               "\n"));
}

TEST(Ndjson, ReportsEveryCutOfALineAndGoesOn) {
  for (size_t size = 1; size < kSample.size() - 1; ++size) {
    const std::string text = std::string(kSample.substr(0, size)) + "\n" + std::string(kSample);
    EXPECT_THAT(rewritten_ndjson(text),
                AllOf(HasSubstr(R"({"type":"damage","line":1,)"), EndsWith(std::string(kSample))));
  }
}

TEST(Ndjson, NamesTheCauseOfDamage) {
  EXPECT_THAT(rewritten_ndjson(R"({"type":"sample","period":-1})"), HasSubstr("must be a number"));
  EXPECT_THAT(rewritten_ndjson(R"([{"type":"x"}])"), HasSubstr("jq -c '.[]'"));
  EXPECT_THAT(rewritten_ndjson("{\"type\":\"\xe9\"}"), HasSubstr("not UTF-8"));
  EXPECT_THAT(rewritten_ndjson(std::string(200, '[') + std::string(200, ']')), HasSubstr("nested"));
}

TEST(Ndjson, RefusesANewerFormat) {
  EXPECT_THROW(rewritten_ndjson(R"({"type":"header","version":2})"), Error);
}

struct LastName final : Sink {
  void on_record(const Record& record) override { name = record.fields()["name"].text(); }
  void on_sample(Sample& sample) override { name = sample.stack.front().frame->sym; }
  std::string name;
};

RC_GTEST_PROP(Ndjson, AnyBytesSurviveAsANameInValidUtf8, ()) {
  const auto piece = rc::gen::oneOf(
      rc::gen::arbitrary<std::string>(),
      rc::gen::element<std::string>("\uf780", "\uf7ff", "\xef\x9e", "é", "\"},{\"ip\"", "\\"));
  std::string name;
  for (const auto& part : *rc::gen::container<std::vector<std::string>>(piece)) name += part;
  Frame frame;
  frame.sym = name;
  const StackEntry entry{1, &frame};
  Sample sample;
  sample.stack = {&entry, 1};

  for (const std::string& json : {testing::ndjson_of([&](Sink& sink) { sink.on_sample(sample); }),
                                  testing::ndjson_of([&](Sink& sink) {
                                    sink.on_record({"x", {{"name", frame.sym}}});
                                  })}) {
    const std::string_view line = std::string_view(json).substr(0, json.size() - 1);
    RC_ASSERT(printable(line) == line);
    LastName read;
    testing::feed_ndjson(json, read);
    RC_ASSERT(read.name == frame.sym);
  }
}

using Spellings = std::map<std::string_view, std::vector<std::string>>;

// The first value of each field is spelled as the writer spells it.
const Spellings kSampleValues = {
    {"event", {R"("e")", R"("a\"b")", R"("é")", R"("")"}},
    {"comm", {R"("c")", R"("\uf7ff")", R"("")"}},
    {"pid", {"7", "-1", "2147483647"}},
    {"tid", {"1", "17", "2"}},
    {"cgroup", {"1", "4294967296", "2e1"}},
    {"cgroup_path", {R"("/a.slice/b.service")", R"("/\"")"}},
    {"unit", {R"("b.service")"}},
    {"container", {R"("0a1b")"}},
    {"window", {R"({"start_ms":1000,"end_ms":2000})", R"({"end_ms":2,"start_ms":1})"}},
    {"time", {"0", "1.7e+18", "18446744073709551615"}},
    {"cpu", {"0", "4294967295", "3.0"}},
    {"period", {"250000", "0", R"("0x10")"}},
    {"count", {"1", "12", "1e3"}},
    {"mode", {R"("user")", R"("kernel")", R"("other")"}},
    {"ip", {R"("0x1")", R"("0xFFFFFFFFFFFFFFFF")", "16"}},
    {"exact_ip", {"true", "false"}},
    {"addr", {R"("0x0")", R"("0x00f")", "null"}},
    {"truncated", {"true", "false"}},
    {"state", {R"("blocked")", R"("runnable")"}},
    {"read",
     {R"([{"event":"x","delta":0,"value":5,"id":9,"lost":0},{"event":"","delta":1}])", "[]"}},
    {"", {R"("id":3,"data_src":"0x5")", R"("data_src":"0x0F")", R"("mine":[{"stack":1}])"}},
    {"regs",
     {R"({"abi":"x86_64","ax":"0x1","r8":"0x2"})", R"({"abi":"arm","sp":"0x1","r0":"0x2"})"}},
    {"user_stack", {R"("00ff")", R"("")"}},
    {"callchain", {R"(["user","0x1"])", "[]", R"(["0x0A","kernel"])"}}};

const Spellings kFrameValues = {{"sym", {R"("f")", R"("g")", R"("},{\"ip\"")"}},
                                {"off", {"0", "1.0"}},
                                {"dso", {R"("/a")", R"("/\uf7ff")"}},
                                {"build_id", {R"("00ff")"}},
                                {"inode", {R"("8:1:2:3")"}},
                                {"dso_off", {R"("0x0")", "16"}},
                                {"file", {R"("a.c")"}},
                                {"line", {"3", "0"}},
                                {"why", {R"("no-map")"}},
                                {"kernel", {"true", "false"}},
                                {"inlined", {"true"}},
                                {"jit", {"true"}},
                                {"interrupted", {"true"}},
                                {"gap", {"true"}},
                                {"doubtful", {"true"}},
                                {"fn_off", {R"("0x15990")"}}};

// Picks one of a field's values, or an empty string to leave the field out.
using Pick = std::function<std::string(const std::vector<std::string>&)>;

// The visitor throws for a field that has no values above, so a new field cannot go untested.
auto member_adder(std::string& json, const Spellings& values, const Pick& pick) {
  return [&](std::string_view name, const auto& /*field*/, auto /*codec*/) {
    const std::string value = pick(values.at(name));
    if (!value.empty()) json += name.empty() ? ',' + value : fmt::format(",\"{}\":{}", name, value);
  };
}

std::string sample_members(const Pick& pick) {
  std::string json = R"("type":"sample")";
  const Sample sample;
  for_each_sample_field(sample, member_adder(json, kSampleValues, pick));
  return json;
}

std::string frame_text(const Pick& pick) {
  std::string json = R"({"ip":"0x1")";
  const Frame frame;
  for_each_frame_field(frame, kNoObject, member_adder(json, kFrameValues, pick));
  return json + '}';
}

TEST(Ndjson, EveryFieldIsWrittenAsItWasRead) {
  const Pick first = [](const auto& values) { return values.front(); };
  const std::string rest = sample_members(first) + ",\"stack\":[" + frame_text(first) + "]}\n";
  EXPECT_EQ(rewritten_ndjson("{" + rest), "{" + rest);
  EXPECT_EQ(rewritten_ndjson("{ " + rest), "{" + rest);
}

TEST(Ndjson, LaterFramesOfAnObjectAreReadAndCheckedLikeItsFirst) {
  const auto line_with = [](std::string_view frames) {
    return fmt::format(
        R"({{"type":"sample","event":"e","pid":1,"tid":1,"period":1,"mode":"user","stack":[{}]}})"
        "\n",
        frames);
  };
  const std::string same_object =
      line_with(R"({"ip":"0x1","dso":"/a","build_id":"00ff","inode":"8:1:2:3"},)" +
                frame_text([](const auto& values) { return values.front(); }) +
                R"(,{"ip":"0x2","dso":"/a","build_id":"00ff"},{"ip":"0x3","dso":"/a"})");
  EXPECT_EQ(rewritten_ndjson(same_object), same_object);
  EXPECT_THAT(
      rewritten_ndjson(line_with(R"({"ip":"0x1","dso":"/a"},{"ip":"0x2","dso":"/a","inode":""})")),
      HasSubstr("MAJOR:MINOR"));
}

// A space after the brace is enough to turn the fast path away.
RC_GTEST_PROP(Ndjson, TheFastPathReadsWhatTheGeneralOneDoes, ()) {
  // The fast path stops at the first odd spelling, so most must be the writer's.
  const Pick any = [](const auto& values) -> std::string {
    const int die = *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, 8));
    return die < 3 ? "" : die < 7 ? values.front() : *rc::gen::elementOf(values);
  };
  const auto frame = rc::gen::element<std::string>(
      frame_text(any), frame_text(any), R"({"ip":"0x1"})", R"({"ip":"0x1","sym":"f"})",
      R"({"ip":"0x11","sym":"f"})", R"({"sym":"f","ip":"0x2"})");
  std::string compact;
  std::string spaced;
  for (int line = 0; line < 20; ++line) {
    std::string members = sample_members(any);
    const auto stack =
        *rc::gen::container<std::vector<std::string>>(*rc::gen::inRange(0, 5), frame);
    if (!stack.empty()) members += fmt::format(R"(,"stack":[{}])", fmt::join(stack, ","));
    compact += '{' + members + "}\n";
    spaced += "{ " + members + "}\n";
  }
  const std::string expected = rewritten_ndjson(spaced);
  RC_ASSERT(expected.find("damage") == std::string::npos);
  RC_ASSERT(rewritten_ndjson(compact) == expected);
}

RC_GTEST_PROP(Ndjson, HexDigitsAgreeWithPrintf, (u64 bits, u8 shift)) {
  const u64 number = bits * 0x9e3779b97f4a7c15 >> shift % 64;
  char digits[16];
  RC_ASSERT(std::string(digits, put_hex_digits(digits, number)) == fmt::format("{:x}", number));
}

}  // namespace
}  // namespace perfpipe::ndjson
