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
  // `text` lies between the array's brackets, and is followed by simdjson's padding. The result
  // lasts until the next call. It is empty unless the text is a list of valid frames, each starting
  // with its `ip` and with no space between them, as psym and `jq -c` write them.
  std::span<const StackEntry> parse_compact(std::string_view text, i32 tid);

  // This takes any other spelling.
  void parse(const Member& member, std::vector<StackEntry>& stack);

 private:
  // The text runs from the quote that ends the frame's `ip` to its closing brace.
  struct KnownFrame {
    std::string_view text;
    FrameRef frame;
  };

  // The key is the sixteen bytes after a frame's `0x`, which hold all digits of its address.
  using CacheKey = std::array<u64, 2>;

  // A direct-mapped cache holds the frame last seen at each address. A hit spares parsing the
  // address, finding the frame's end and hashing its text.
  struct CacheEntry {
    CacheKey key{};
    StackEntry entry;
    const char* text = nullptr;
    u32 text_size = 0;
    u32 digit_count = 0;

    bool matches(const CacheKey& other_key, std::string_view other) const;
  };
  static constexpr int kMaxCacheBits = 14;

  // A thread's next stack is likely to end in the same callers as its previous one. Those stay
  // where they are, at the ends of `text` and `entries`.
  struct ParsedStack {
    std::string text;
    std::vector<StackEntry> entries;
    std::vector<u32> sizes;  // of the text of the outermost frame, of the outermost two, and so on
  };

  struct NewEntry {
    StackEntry entry;
    u32 size_with_callers;
  };

  // This fills `new_entries_` with what `previous` lacks, and returns how many frames the two
  // share.
  std::optional<size_t> read_frames(std::string_view text, const ParsedStack& previous);
  CacheEntry read_frame(std::string_view text);
  KnownFrame find_or_parse(std::string_view text);

  FrameTable frames_;
  Arena texts_;
  HashMap<Fingerprint, KnownFrame, Fingerprint::Hash> by_text_;
  std::vector<CacheEntry> cache_;
  std::array<ParsedStack, 16> previous_by_thread_;
  std::vector<NewEntry> new_entries_;
};

}  // namespace perfpipe::ndjson
