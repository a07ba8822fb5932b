#include "formats/ndjson/joiner.h"

#include "base/text.h"

namespace perfpipe::ndjson {

Joiner::Result Joiner::feed(std::string_view& line) {
  while (!line.empty()) {
    const char c = line.front();
    if (c == '"') {
      if (!take_string(line)) return Result::kStringLeftOpen;
    } else if (c >= '0' && c <= '9') {
      take_number(line);
    } else {
      document_ += c;
      line.remove_prefix(1);
      if (c == '{' || c == '[') ++depth_;
      if ((c == '}' || c == ']') && --depth_ <= 0) return Result::kComplete;
    }
  }
  document_ += '\n';
  return depth_ > 0 ? Result::kIncomplete : Result::kComplete;
}

bool Joiner::take_string(std::string_view& line) {
  size_t end = 1;
  while (end < line.size() && line[end] != '"') end += line[end] == '\\' ? 2 : 1;
  if (end >= line.size()) return false;
  document_ += line.substr(0, end + 1);
  line.remove_prefix(end + 1);
  return true;
}

void Joiner::take_number(std::string_view& line) {
  const std::string_view number = line.substr(0, line.find_first_not_of("0123456789.eE+-"));
  document_ += number;
  line.remove_prefix(number.size());
  // jq rounds 2^64 - 1 up to an integer that simdjson accepts only as a float.
  if (number.find_first_of(".eE") == number.npos && !parse_number<u64>(number)) document_ += ".0";
}

}  // namespace perfpipe::ndjson
