#include "decoded.h"
#include "formats/tracepoint/trace_guard.h"
#include "support/sample_recordings.h"

namespace perfpipe::testing {
namespace {

using ::testing::HasSubstr;

std::string sample_of(const std::string& format, const std::string& payload) {
  RecordingBuilder b{.events = {tracepoint_event()}};
  b.features[1] = b.tracing_data("fs", format);
  b.data = tracepoint_sample(b, 10, payload);
  return decode(b.pipe()).of_type("sample").at(0);
}

std::string printed(const std::string& print_format, i32 pid = 3) {
  return sample_of(tracepoint_format(print_format), tracepoint_payload({}, pid));
}

TEST(Tracepoint, HasItsNameFieldsAndText) {
  const std::string sample = sample_of(tracepoint_format(), tracepoint_payload({}, -2));
  EXPECT_THAT(sample, HasSubstr(R"("event":"fs:open")"));
  EXPECT_THAT(sample, HasSubstr(R"("fields":{"pid":-2,"name":"sh","pair":[1,2],"path":"/etc"})"));
  EXPECT_THAT(sample, HasSubstr(R"("trace":"pid=-2 sh /etc")"));
}

TEST(Tracepoint, OnlyWholePrintkFormatsReachTheLibrary) {
  EXPECT_EQ(tracepoint::safe_printk_formats(
                "0x1:\n0x2 : \"\"\n0xff : \"Start\"\njunk : \"text\"\n0x3 : \"cut"),
            "0xff : \"Start\"\n");
}

TEST(Tracepoint, PrintFormatsMayUseTheKernelsHelpers) {
  EXPECT_THAT(printed(R"("%s", __print_flags(REC->pid, "|", { 1, "A" }, { (1 << 1), "B" }))"),
              HasSubstr(R"("trace":"A|B")"));
  EXPECT_THAT(printed(R"("%s", __print_hex(REC->name, REC->pid))"),
              HasSubstr(R"("trace":"73 68 00")"));
  EXPECT_THAT(printed(R"("%d %s", (int)REC->pid / 2, REC->pair[1] == 2 ? "y" : "n")"),
              HasSubstr(R"("trace":"1 y")"));
}

TEST(Tracepoint, APrintFormatThatWouldCrashTheLibraryGivesPlainText) {
  for (const char* format : {
           R"("%s", __print_symbolic(REC->missing, { 1, "A" }))",
           R"("%d", 1 / 0)",
           R"("%d", 1 % REC->pid)",
           R"("%s", REC->pid ? "a" : "b";)",
           R"("%d", sizeof(int))",
           "\"%\t, %d\", REC->pid",
       }) {
    EXPECT_THAT(printed(format, 0), HasSubstr(R"("trace":"pid=0 name=sh pair=[1,2] path=/etc")"));
  }
}

TEST(Tracepoint, LengthsInThePayloadAreNotTrusted) {
  for (const char* format :
       {R"("%s", __print_hex(REC->name, REC->pid))", R"("%d", REC->pair[REC->pid])",
        R"("%s", __print_array(REC->pair, REC->pid, 2))", R"("%*d", REC->pid, 1)"}) {
    EXPECT_THAT(printed(format, 1 << 30), HasSubstr(R"("trace":"pid=1073741824 name=sh)"));
  }
}

TEST(Tracepoint, APayloadThatDoesNotFitStaysRaw) {
  EXPECT_THAT(sample_of(tracepoint_format(), tracepoint_payload({}, 1, 0xffff001c)),
              HasSubstr(R"("raw":"2a00)"));
  EXPECT_THAT(sample_of(tracepoint_format(), "abcd"), HasSubstr(R"("raw":"61626364")"));
}

}  // namespace
}  // namespace perfpipe::testing
