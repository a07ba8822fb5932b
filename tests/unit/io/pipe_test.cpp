#include "io/pipe.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <functional>

#include "io/input.h"
#include "io/output.h"

namespace perfpipe::io {
namespace {

constexpr u64 kWordCount = 6 * kPipeSize / sizeof(u64);

bool holds_all_words(Input& input) {
  for (u64 word = 0; word < kWordCount; ++word) {
    const Bytes bytes = input.peek(sizeof word);
    if (bytes.size() < sizeof word || load<u64>(bytes.data()) != word) return false;
    input.consume(sizeof word);
  }
  return input.peek(1).empty();
}

// Writes numbered words to a child, which must call `ready` before it reads.
using Reader = std::function<bool(Fd pipe, const std::function<void()>& ready)>;
void expect_whole_through(const Reader& reader, bool is_lent) {
  std::array<int, 2> data{};
  std::array<int, 2> readiness{};
  ASSERT_EQ(pipe(data.data()) + pipe(readiness.data()), 0);
  const pid_t child = fork();
  if (child == 0) {
    close(data[1]);
    _exit(reader(Fd(data[0]), [&] { close(readiness[1]); }) ? 0 : 1);
  }
  close(data[0]);
  close(readiness[1]);
  char nothing = 0;
  EXPECT_EQ(read(Fd(readiness[0]).get(), &nothing, 1), 0);
  EXPECT_EQ(may_lend_to(data[1]), is_lent);
  {
    Output output(Fd(data[1]), "pipe");
    for (u64 word = 0; word < kWordCount; ++word) {
      output.write(bytes_of(&word));
      if (word % 100'003 == 0) output.flush();
      if (word == kWordCount / 2) output.reserve(2 * kPipeSize);
    }
    output.finish();
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST(Pipe, LentPagesArriveAsTheyWere) {
  const auto slow_reader = [](Fd pipe, const std::function<void()>& ready) {
    Input input(std::move(pipe), "pipe");
    ready();
    usleep(50'000);
    return holds_all_words(input);
  };
  expect_whole_through(slow_reader, true);
}

TEST(Pipe, NothingIsLentToAReaderThatMaySplice) {
  // It keeps the first pages in a pipe of its own until all the rest has been written.
  const auto splicer = [](const Fd& pipe, const std::function<void()>& ready) {
    std::array<int, 2> aside{};
    ready();
    if (::pipe(aside.data()) != 0) return false;
    if (splice(pipe.get(), nullptr, aside[1], nullptr, 4096, 0) < 8) return false;
    std::array<u64, 512> words{};
    while (read(pipe.get(), words.data(), sizeof words) > 0) continue;
    return read(aside[0], words.data(), sizeof(u64)) > 0 && words[0] == 0;
  };
  expect_whole_through(splicer, false);
}

}  // namespace
}  // namespace perfpipe::io
