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

  // The next line without its ending, valid until the next call and followed by Input::kPadding
  // readable bytes. Throws Malformed for a line that is too long.
  std::optional<std::string_view> next();

  // Of the line last returned or refused, from 1.
  u64 line_number() const { return line_number_; }

 private:
  Input& input_;
  Cr cr_;
  u64 line_number_ = 0;
  u64 no_lf_before_ = 0;  // an input offset; spares CR-only text a search per line
  bool after_cr_ = false;
};

}  // namespace perfpipe::io
