#pragma once

#include <string>

#include "base/types.h"

namespace perfpipe::ndjson {

// Finds the documents in JSON that is not one to a line: pretty-printed, or run together.
class Joiner {
 public:
  enum class Result : u8 { kIncomplete, kComplete, kStringLeftOpen };

  // Takes text from the front of `line` until a document is complete or the line is used up.
  Result feed(std::string_view& line);

  bool empty() const { return document_.empty(); }
  std::string& document() { return document_; }
  void clear() { *this = {}; }

 private:
  bool take_string(std::string_view& line);
  void take_number(std::string_view& line);

  std::string document_;
  i64 depth_ = 0;
};

}  // namespace perfpipe::ndjson
