#include "base/log.h"

#include <unistd.h>

#include <tuple>

#include "base/fd.h"
#include "base/text.h"

namespace perfpipe {
namespace {

constexpr std::string_view kClearLine = "\r\x1b[K";

}  // namespace

Log::Log(std::string tool, int fd)
    : tool_(std::move(tool)), fd_(fd), on_terminal_(isatty(fd) != 0) {}

void Log::status(std::string_view text) const {
  if (!on_terminal_) return;
  // The cursor goes back to the margin, so that another program's output covers the line.
  const std::string line = text.empty() ? "" : fmt::format("{}: {}\r", tool_, printable(text));
  std::ignore = write_all(fd_, fmt::format("{}{}", kClearLine, line));
}

void Log::write_line(std::string_view text) const {
  // One write, so that the lines of a pipeline's stages do not mix.
  const std::string_view clear = on_terminal_ ? kClearLine : "";
  std::ignore = write_all(fd_, fmt::format("{}{}: {}\n", clear, tool_, printable(text)));
}

}  // namespace perfpipe
