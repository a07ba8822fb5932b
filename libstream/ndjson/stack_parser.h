#pragma once

#include <deque>
#include <string>
#include <vector>

#include "base/hash.h"
#include "event/frame.h"
#include "ndjson/dom.h"

namespace perfpipe::ndjson {

// Turns `stack` arrays into interned frames.
//
// Stacks are nine tenths of a stream, and repeat the same few thousand frames. So the text of a
// frame is parsed once, and recognised by its bytes from then on.
class StackParser {
 public:
  // `text` lies between the array's brackets. False unless it is a list of valid frames, each
  // starting with its `ip` and with no space between them, as psym and `jq -c` write them.
  bool parse_compact(std::string_view text, std::vector<StackEntry>& stack);

  // For any other spelling.
  void parse(const Member& member, std::vector<StackEntry>& stack);

 private:
  // A frame, and its text from the end of its `ip` to its closing brace.
  struct Known {
    std::string_view text;
    const Frame* frame = nullptr;
  };

  Known recognise(std::string_view text);
  Known remember(std::string text, Frame frame);

  Parser parser_;
  FrameTable frames_;
  std::deque<std::string> texts_;
  HashMap<std::string_view, const Frame*, BytesHash> by_text_;
  // The frame last seen at an address. A guess that is right spares a search and a hash.
  static constexpr int kGuessBits = 15;
  std::vector<Known> guesses_;
};

}  // namespace perfpipe::ndjson
