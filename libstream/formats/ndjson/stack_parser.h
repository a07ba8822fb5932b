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
  // `text` lies between the array's brackets, and is followed by simdjson's padding. This returns
  // false unless it is a list of valid frames, each starting with its `ip` and with no space
  // between them, as psym and `jq -c` write them.
  bool parse_compact(std::string_view text, i32 tid, std::vector<StackEntry>& stack);

  // This takes any other spelling.
  void parse(const Member& member, std::vector<StackEntry>& stack);

 private:
  // The text runs from the quote that ends the frame's `ip` to its closing brace.
  struct KnownFrame {
    std::string_view text;
    const Frame* frame = nullptr;
  };

  // The key is the sixteen bytes after a frame's `0x`, which hold all digits of its address.
  using CacheKey = std::array<u64, 2>;

  // A direct-mapped cache holds the frame last seen at each address. A hit spares parsing the
  // address, finding the frame's end and hashing its text.
  struct CacheEntry {
    CacheKey key{};
    size_t digit_count = 0;
    Address ip = 0;
    KnownFrame known;

    bool matches(const CacheKey& text_key, std::string_view text) const;
  };
  static constexpr int kMaxCacheBits = 14;

  // A thread's next stack is likely to end in the same callers as its previous one.
  struct ParsedStack {
    std::string text;  // this ends with the stack's text
    std::vector<StackEntry> entries;
    std::vector<u32> sizes;  // each is the size of the text from that entry on

    // Copies the entries of `previous` from `first` on, if their text is `rest`.
    bool take_callers(const ParsedStack& previous, size_t first, std::string_view rest);
  };

  // Returns how much of the text is shared with the previous stack.
  std::optional<size_t> read_frames(std::string_view text, const ParsedStack& previous);
  CacheEntry read_frame(std::string_view text);
  KnownFrame find_or_parse(std::string_view text);
  KnownFrame intern(std::string_view text, simdjson::dom::object members);

  Parser parser_;
  FrameTable frames_;
  Arena texts_;
  HashMap<std::string_view, const Frame*, BytesHash> by_text_;
  std::vector<CacheEntry> cache_;
  std::array<ParsedStack, 16> previous_by_thread_;
  ParsedStack current_;
};

}  // namespace perfpipe::ndjson
