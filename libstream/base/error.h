// Exceptions are for work that cannot go on. An expected miss, such as an address without a
// symbol, is a plain value.
#pragma once

#include <fmt/core.h>

#include <cerrno>
#include <stdexcept>
#include <string>
#include <system_error>

#include "base/types.h"

namespace perfpipe {

// The work failed: exit status 1.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

// The command line is wrong: exit status 2.
class UsageError : public Error {
 public:
  using Error::Error;
};

// Bytes that break their format. Readers of streams turn this into a `damage` record.
class Malformed : public Error {
 public:
  template <class... Args>
  Malformed(u64 offset, fmt::format_string<Args...> format, Args&&... args)
      : Error(format, std::forward<Args>(args)...), offset_(offset) {}

  u64 offset() const { return offset_; }

 private:
  u64 offset_;
};

// Nobody reads the output any more, so the tool ends quietly.
class OutputClosed : public std::exception {};

inline std::string errno_text(int number = errno) {
  return std::generic_category().message(number);
}

// Throws "WHAT: the text of errno".
template <class... Args>
[[noreturn]] void throw_errno(fmt::format_string<Args...> what, Args&&... args) {
  const std::string cause = errno_text();
  throw Error("{}: {}", fmt::format(what, std::forward<Args>(args)...), cause);
}

}  // namespace perfpipe
