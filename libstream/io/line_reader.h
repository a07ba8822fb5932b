#pragma once

#include <optional>

#include "io/input.h"

namespace perfpipe::io {

// Splits text into lines that end in LF, CRLF, CR or the end of the input.
class LineReader {
 public:
  static constexpr size_t kMaxLineSize = size_t{32} << 20;

  // Where a CR may as well be a space, a line that has an LF need not be searched for one.
  enum class Cr : u8 { kEndsLine, kMayStay };

  explicit LineReader(Input& input, Cr cr = Cr::kEndsLine) : input_(input), cr_(cr) {}

  // Returns the next line without its ending. It lasts until the next call, and is followed by
  // Input::kPadding readable bytes. Throws Malformed for a line that is too long.
  std::optional<std::string_view> next();

  // Returns the number of the line last returned or refused, counting from 1.
  u64 line_number() const { return line_number_; }

 private:
  Input& input_;
  Cr cr_;
  u64 line_number_ = 0;
  // These input offsets spare a search in each line for the ending that a text does not use.
  u64 no_lf_before_ = 0;
  u64 no_cr_before_ = 0;
  bool after_cr_ = false;
};

}  // namespace perfpipe::io
