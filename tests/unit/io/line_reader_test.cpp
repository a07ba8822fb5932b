#include "io/line_reader.h"

#include <gmock/gmock.h>
#include <sys/socket.h>

#include "base/error.h"

namespace perfpipe::io {
namespace {

using namespace std::literals;
using ::testing::ElementsAre;

std::vector<std::string> lines_of(Input input) {
  input.begin_text();
  LineReader reader(input);
  std::vector<std::string> lines;
  while (const auto line = reader.next()) lines.emplace_back(*line);
  return lines;
}

// Each read of it gives one byte.
Input trickle(Bytes bytes) {
  int ends[2];
  EXPECT_EQ(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends), 0);
  const Fd writer(ends[1]);
  for (const char& byte : bytes) EXPECT_TRUE(write_all(writer.get(), {&byte, 1}));
  return {Fd(ends[0]), "socket"};
}

TEST(LineReader, TakesEveryEndingInAnyChunking) {
  const auto text = "\xef\xbb\xbfone\r\ntwo\rthree\n\nfour";
  EXPECT_THAT(lines_of(Input::from_bytes(text)), ElementsAre("one", "two", "three", "", "four"));
  EXPECT_THAT(lines_of(trickle(text)), ElementsAre("one", "two", "three", "", "four"));
}

TEST(LineReader, ReadsUtf16) {
  EXPECT_THAT(lines_of(trickle("\xff\xfe\xe9\0\n\0\x3d\xd8\x25\xdd"sv)), ElementsAre("é", "🔥"));
  EXPECT_THAT(lines_of(Input::from_bytes("\xfe\xff\0x"sv)), ElementsAre("x"));
}

TEST(LineReader, TakesALineAtTheLimitAndNoLonger) {
  std::string text(LineReader::kMaxLineSize, 'x');
  EXPECT_EQ(lines_of(Input::from_bytes(text + "\ny")).size(), 2);
  EXPECT_THROW(lines_of(Input::from_bytes(text + "x\n")), Malformed);
}

TEST(Input, SpoolsAPipeToMapIt) {
  Input input = trickle("whole");
  input.peek(2);
  EXPECT_EQ(input.map().bytes(), "whole");
}

}  // namespace
}  // namespace perfpipe::io
