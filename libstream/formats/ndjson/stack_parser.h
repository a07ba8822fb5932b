#pragma once

#include <array>
#include <string>
#include <vector>

#include "base/arena.h"
#include "base/hash.h"
#include "formats/ndjson/frame_table.h"

namespace perfpipe::ndjson {

// Turns `stack` arrays into interned frames.
//
// Stacks are nine tenths of a stream, and repeat the same few thousand frames. So the text of a
// frame is parsed once, and recognised by its bytes from then on.
class StackParser {
 public:
  // `text` lies between the array's brackets. False unless it is a list of valid frames, each
  // starting with its `ip` and with no space between them, as psym and `jq -c` write them.
  // It must be followed by simdjson's padding.
  bool parse_compact(std::string_view text, i32 tid, std::vector<StackEntry>& stack);

  // For any other spelling.
  void parse(const Member& member, std::vector<StackEntry>& stack);

 private:
  // A frame, and its text from the quote that ends its `ip` to its closing brace.
  struct Known {
    std::string_view text;
    const Frame* frame = nullptr;
  };

  // The sixteen bytes after a frame's `0x`, which hold all digits of its address.
  using Lead = std::array<u64, 2>;

  // The frame last seen with a lead. A guess that is right spares parsing, searching and hashing.
  struct Guess {
    Lead lead{};
    size_t digit_count = 0;
    Address ip = 0;
    Known known;

    bool fits(const Lead& its_lead, std::string_view text) const;
  };
  static constexpr int kGuessBits = 14;

  // A stack as it was read. The next of its thread is likely to end in the same frames.
  struct Recent {
    std::string text;  // ends with the stack's
    std::vector<StackEntry> entries;
    std::vector<u32> sizes;  // of the text from each entry on

    // Takes the rest of the stack, if `earlier` has the same from its entry `first` on.
    bool end_like(const Recent& earlier, size_t first, std::string_view rest);
  };

  // Returns how much of the text is shared.
  std::optional<size_t> read_frames(std::string_view text, const Recent& earlier);
  Guess read_frame(std::string_view text);
  Known recognise(std::string_view text);
  Known remember(std::string_view text, simdjson::dom::object members);

  Parser parser_;
  FrameTable frames_;
  Arena texts_;
  HashMap<std::string_view, const Frame*, BytesHash> by_text_;
  std::vector<Guess> guesses_;
  std::array<Recent, 16> by_thread_;
  Recent latest_;
};

}  // namespace perfpipe::ndjson
