#include "io/line_reader.h"

#include <algorithm>

#include "base/error.h"

namespace perfpipe::io {

std::optional<std::string_view> LineReader::next() {
  if (after_cr_ && input_.peek(1).starts_with('\n')) input_.consume(1);
  ++line_number_;
  for (size_t searched = 0;;) {
    const Bytes text = input_.peek(searched + 1);
    const u64 start = input_.offset();
    const size_t lf = text.find('\n', std::max(no_lf_before_, start) - start);
    no_lf_before_ = start + std::min(lf, text.size());
    const bool cr_ends_line = lf == Bytes::npos || cr_ == Cr::kEndsLine;
    size_t end = lf;
    if (cr_ends_line && no_cr_before_ < no_lf_before_) {
      const size_t cr = text.find('\r', std::max(no_cr_before_, start) - start);
      no_cr_before_ = start + std::min(cr, text.size());
      end = std::min(lf, cr);
    }

    if (std::min(end, text.size()) > kMaxLineSize) {
      throw Malformed(start, "the line is longer than the limit of {} MiB", kMaxLineSize >> 20);
    }
    if (end != Bytes::npos) {
      after_cr_ = text[end] == '\r';
      input_.consume(end + 1);
      return text.substr(0, end);
    }
    if (text.size() == searched) {
      input_.consume(text.size());
      // Half a line may read as a whole one, with a smaller number at its end.
      if (!text.empty() && input_.fault().empty()) return text;
      --line_number_;
      return std::nullopt;
    }
    searched = text.size();
  }
}

}  // namespace perfpipe::io
