#include "formats/readers/readers.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <array>

namespace perfpipe::readers {
namespace {

using namespace std::literals;

struct Outcome {
  Content content;
  size_t bytes_sent;
  bool saw_end;
};

// The pipe gets its next byte only when the reader would otherwise wait.
Outcome through_slow_pipe(Bytes bytes) {
  std::array<int, 2> ends{};
  EXPECT_EQ(pipe2(ends.data(), O_CLOEXEC), 0);
  io::Input input(Fd{ends[0]}, "pipe");
  Fd writing_end(ends[1]);
  size_t sent = 0;
  input.on_blocking([&] {
    if (sent == bytes.size()) {
      writing_end = Fd();
    } else {
      EXPECT_TRUE(write_all(writing_end.get(), bytes.substr(sent++, 1)));
    }
  });
  const Content content = format_of(input).content;
  return {content, sent, !writing_end};
}

Content from_file(Bytes bytes) {
  io::Input input = io::Input::from_bytes(bytes);
  return format_of(input).content;
}

TEST(Readers, AFileAndASlowPipeGiveTheSameFormat) {
  using enum Content;
  const std::vector<std::pair<Bytes, Content>> cases = {
      {"", kNothing},
      {"\xef\xbb\xbf \r\n", kNothing},
      {"PERFILE2", kRawEvents},
      {"PERFILE 2\n", kFoldedStacks},
      {"\177ELF", kElf},
      {"{", kDecodedEvents},
      {"\n [ {\n \"type\"", kDecodedEvents},
      {"\xff\xfe{\0\"\0"sv, kDecodedEvents},
      {"warning: try again\n{\"type\":\"header\"}\n", kDecodedEvents},
      {"main;work 1\n{\"type\":\"header\"}\n", kDecodedEvents},
      {"[unknown];{lambda} 1\n", kFoldedStacks},
      {"a\0b;c 1\n"sv, kFoldedStacks},
      {"some\0binary\n{\"type\":"sv, kOther}};
  for (const auto& [bytes, content] : cases) {
    EXPECT_EQ(from_file(bytes), content) << bytes;
    EXPECT_EQ(through_slow_pipe(bytes).content, content) << bytes;
  }
}

TEST(Readers, ALivePipeIsNotReadFurtherThanSettlesItsFormat) {
  for (const Bytes start : {"PERFILE2"sv, "{\"type\":"sv, "a note\n{\"type\":"sv}) {
    const Outcome outcome = through_slow_pipe(std::string(start) + "and more");
    EXPECT_EQ(outcome.bytes_sent, start.size()) << start;
    EXPECT_FALSE(outcome.saw_end);
  }
}

TEST(Readers, NothingPastThePrefixCounts) {
  const std::string event = "\n{\"type\":";
  const std::string note(kPrefixSize - event.size(), 'x');
  EXPECT_EQ(from_file(note + event), Content::kDecodedEvents);
  EXPECT_EQ(from_file(note + 'x' + event), Content::kFoldedStacks);
}

}  // namespace
}  // namespace perfpipe::readers
