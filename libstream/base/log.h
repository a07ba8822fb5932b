#pragma once

#include <fmt/core.h>

#include <string>

#include "base/types.h"

namespace perfpipe {

// What `--debug` can explain.
enum class Topic : u8 { kSymbols, kUnwind, kTypeProfile };

// Messages for the user, a line each, after the tool's name. Any thread may write one. Whatever a
// message quotes from the input is made printable here, line breaks included.
class Log {
 public:
  explicit Log(std::string tool, int fd = 2);

  const std::string& tool() const { return tool_; }
  void enable(Topic topic) { topics_ |= bit(topic); }
  bool enabled(Topic topic) const { return (topics_ & bit(topic)) != 0; }

  template <class... Args>
  void say(fmt::format_string<Args...> format, Args&&... args) const {
    write_line(fmt::format(format, std::forward<Args>(args)...));
  }

  template <class... Args>
  void debug(Topic topic, fmt::format_string<Args...> format, Args&&... args) const {
    if (enabled(topic)) say(format, std::forward<Args>(args)...);
  }

  bool on_terminal() const { return on_terminal_; }
  // Shows a line on a terminal until the next message or status replaces it. Empty clears it.
  void status(std::string_view text) const;

 private:
  static unsigned bit(Topic topic) { return 1U << static_cast<unsigned>(topic); }
  void write_line(std::string_view text) const;

  std::string tool_;
  int fd_;
  bool on_terminal_;
  unsigned topics_ = 0;
};

}  // namespace perfpipe
