#include "formats/ndjson/stack_parser.h"

#include "base/text.h"
#include "formats/ndjson/json_text.h"

namespace perfpipe::ndjson {

bool StackParser::parse_compact(std::string_view text, i32 tid, std::vector<StackEntry>& stack) {
  // The cache grows with the frames, so that a short recording does not pay for clearing it.
  if (cache_.size() <= 16 * by_text_.size() && cache_.size() < size_t{1} << kMaxCacheBits) {
    cache_.assign(std::max<size_t>(64, 4 * cache_.size()), {});
  }
  ParsedStack& previous = previous_by_thread_[static_cast<u32>(tid) % previous_by_thread_.size()];
  current_.entries.clear();
  current_.sizes.clear();
  const std::optional<size_t> shared = read_frames(text, previous);
  if (!shared) return false;
  if (previous.text.size() < text.size()) previous.text = text;
  text.copy(&previous.text[previous.text.size() - text.size()], text.size() - *shared);
  previous.entries.swap(current_.entries);
  previous.sizes.swap(current_.sizes);
  stack = previous.entries;
  return true;
}

std::optional<size_t> StackParser::read_frames(std::string_view text, const ParsedStack& previous) {
  u64 previous_hash = 0;
  u64 repeats = 0;  // inlined frames share an address
  for (size_t first = 0; true;) {
    while (first < previous.sizes.size() && previous.sizes[first] > text.size()) ++first;
    if (current_.take_callers(previous, first, text)) return text.size();
    current_.sizes.push_back(text.size());
    if (!take_prefix(text, kFrameStart)) return std::nullopt;

    const auto key = load<CacheKey>(text.data());
    const u64 hash = (key[0] * 0x9e3779b97f4a7c15) ^ (key[1] * 0xc2b2ae3d27d4eb4f);
    repeats = hash == std::exchange(previous_hash, hash) ? repeats + 1 : 0;
    CacheEntry& cached = cache_[((hash >> (64 - kMaxCacheBits)) + repeats) & (cache_.size() - 1)];
    if (!cached.matches(key, text)) cached = read_frame(text);
    if (cached.known.frame == nullptr) return std::nullopt;

    current_.entries.emplace_back() = {cached.ip, cached.known.frame};
    text.remove_prefix(cached.digit_count + cached.known.text.size());
    if (!take_prefix(text, ",")) return text.empty() ? std::optional(0) : std::nullopt;
  }
}

inline bool StackParser::ParsedStack::take_callers(const ParsedStack& previous, size_t first,
                                                   std::string_view rest) {
  if (first == previous.sizes.size() || previous.sizes[first] != rest.size() ||
      !previous.text.ends_with(rest)) {
    return false;
  }
  entries.insert(entries.end(), previous.entries.begin() + first, previous.entries.end());
  sizes.insert(sizes.end(), previous.sizes.begin() + first, previous.sizes.end());
  return true;
}

inline bool StackParser::CacheEntry::matches(const CacheKey& text_key,
                                             std::string_view text) const {
  return key[0] == text_key[0] && key[1] == text_key[1] && known.frame != nullptr &&
         digit_count < text.size() && text.substr(digit_count).starts_with(known.text);
}

// `text` starts at the digits of the `ip`. The result is empty unless they begin a valid frame.
StackParser::CacheEntry StackParser::read_frame(std::string_view text) {
  std::string_view rest = text;
  Address ip = 0;
  const KnownFrame known =
      take_hex_digits(rest, ip) && rest.starts_with('"') ? find_or_parse(rest) : KnownFrame();
  if (known.frame == nullptr) return {};
  return {load<CacheKey>(text.data()), text.size() - rest.size(), ip, known};
}

StackParser::KnownFrame StackParser::find_or_parse(std::string_view text) {
  // If this is not really the frame's end, what precedes it does not parse.
  const size_t end = text.find(R"(},{"ip")");
  if (end != std::string_view::npos) text = text.substr(0, end + 1);
  if (const auto known = by_text_.find(text); known != by_text_.end()) {
    return {known->first, known->second};
  }
  simdjson::dom::object members;
  if (parser_.parse({kFrameStart, text}).get(members) != simdjson::SUCCESS) return {};
  return intern(text, members);
}

void StackParser::parse(const Member& member, std::vector<StackEntry>& stack) {
  for (const Element element : as<simdjson::dom::array>(member, "an array")) {
    simdjson::dom::object members;
    if (element.get(members) != simdjson::SUCCESS) throw BadEvent("a frame must be an object");
    Address ip = 0;
    std::string text = "{";  // no compact frame's text starts like this
    for (const Member& field : members) {
      if (field.key != "ip") {
        text += simdjson::minify(field);
      } else if (!field.value.is_null()) {
        ip = as_u64(field);
      }
    }
    const auto known = by_text_.find(text);
    stack.push_back({ip, known != by_text_.end() ? known->second : intern(text, members).frame});
  }
}

StackParser::KnownFrame StackParser::intern(std::string_view text, simdjson::dom::object members) {
  const Frame& frame = frames_.add(members);
  const KnownFrame known{texts_.copy(text), &frame};
  by_text_.emplace(known.text, known.frame);
  return known;
}

}  // namespace perfpipe::ndjson
