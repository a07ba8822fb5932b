// What the reader makes of some bytes, as lines of NDJSON.
#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "event/sink.h"
#include "io/input.h"
#include "support/recording_builder.h"

namespace perfpipe::testing {

struct Decoded {
  std::string text;

  std::vector<std::string> lines() const;
  std::vector<std::string> of_type(const std::string& type) const;
  // The `time` of each sample.
  std::vector<u64> times() const;
};

Decoded decode(io::Input input, const Interest& interest = {});
Decoded decode(const std::string& bytes, const Interest& interest = {});
// Through a socket that yields pieces of these sizes in turn.
Decoded decode_in_pieces(const std::string& bytes, const std::vector<size_t>& sizes);

// Matches a list of one line that has this in it.
inline auto is_one_line_with(const std::string& part) {
  return ::testing::ElementsAre(::testing::HasSubstr(part));
}

}  // namespace perfpipe::testing
