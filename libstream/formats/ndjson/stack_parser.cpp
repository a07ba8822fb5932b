#include "formats/ndjson/stack_parser.h"

#include "base/text.h"
#include "formats/ndjson/json_text.h"

namespace perfpipe::ndjson {

std::span<const StackEntry> StackParser::parse_compact(std::string_view text, i32 tid) {
  // The cache grows with the frames, so that a short recording does not pay for clearing it.
  if (cache_.size() <= 16 * by_text_.size() && cache_.size() < size_t{1} << kMaxCacheBits) {
    cache_.assign(std::max<size_t>(64, 4 * cache_.size()), {});
  }
  ParsedStack& stack = previous_by_thread_[static_cast<u32>(tid) % previous_by_thread_.size()];
  const std::optional<size_t> shared = read_frames(text, stack);
  if (!shared) return {};
  const size_t shared_size = *shared == 0 ? 0 : stack.sizes[*shared - 1];
  if (stack.text.size() < text.size()) stack.text = text;
  text.copy(&stack.text[stack.text.size() - text.size()], text.size() - shared_size);

  const size_t depth = *shared + new_entries_.size();
  if (stack.entries.size() < depth) stack.entries.insert(stack.entries.begin(), depth, {});
  const std::span<StackEntry> entries = std::span(stack.entries).last(depth);
  stack.sizes.resize(*shared);
  for (size_t at = new_entries_.size(); at-- > 0;) {
    entries[at] = new_entries_[at].entry;
    stack.sizes.push_back(new_entries_[at].size_with_callers);
  }
  return entries;
}

std::optional<size_t> StackParser::read_frames(std::string_view text, const ParsedStack& previous) {
  new_entries_.clear();
  u64 previous_hash = 0;
  u64 repeats = 0;  // inlined frames share an address
  for (size_t shared = previous.sizes.size(); true;) {
    const auto size = static_cast<u32>(text.size());
    while (shared > 0 && previous.sizes[shared - 1] > size) --shared;
    if (shared > 0 && previous.sizes[shared - 1] == size && previous.text.ends_with(text)) {
      return shared;
    }
    if (!take_prefix(text, kFrameStart)) return std::nullopt;

    const auto key = load<CacheKey>(text.data());
    const u64 hash = (key[0] * 0x9e3779b97f4a7c15) ^ (key[1] * 0xc2b2ae3d27d4eb4f);
    repeats = hash == std::exchange(previous_hash, hash) ? repeats + 1 : 0;
    CacheEntry& cached = cache_[((hash >> (64 - kMaxCacheBits)) + repeats) & (cache_.size() - 1)];
    if (!cached.matches(key, text)) cached = read_frame(text);
    if (cached.text == nullptr) return std::nullopt;

    NewEntry& added = new_entries_.emplace_back();
    added.entry = cached.entry;
    added.size_with_callers = size;
    text.remove_prefix(cached.digit_count + cached.text_size);
    if (!take_prefix(text, ",")) return text.empty() ? std::optional(0) : std::nullopt;
  }
}

inline bool StackParser::CacheEntry::matches(const CacheKey& other_key,
                                             std::string_view other) const {
  return key[0] == other_key[0] && key[1] == other_key[1] && text != nullptr &&
         digit_count + text_size <= other.size() &&
         std::memcmp(other.data() + digit_count, text, text_size) == 0;
}

// `text` starts at the digits of the `ip`. The result is empty unless they begin a valid frame.
StackParser::CacheEntry StackParser::read_frame(std::string_view text) {
  std::string_view rest = text;
  Address ip = 0;
  const KnownFrame known =
      take_hex_digits(rest, ip) && rest.starts_with('"') ? find_or_parse(rest) : KnownFrame();
  return {load<CacheKey>(text.data()),
          {ip, known.frame},
          known.text.data(),
          static_cast<u32>(known.text.size()),
          static_cast<u32>(text.size() - rest.size())};
}

StackParser::KnownFrame StackParser::find_or_parse(std::string_view text) {
  // If this is not really the frame's end, what precedes it does not parse.
  const size_t end = text.find(R"(},{"ip")");
  if (end != std::string_view::npos) text = text.substr(0, end + 1);
  const Fingerprint print = Fingerprint::of(text);
  if (const auto known = by_text_.find(print); known != by_text_.end()) return known->second;
  const Frame* frame = frames_.add(text);
  if (frame == nullptr) return {};
  const KnownFrame added{texts_.copy(text), frame};
  by_text_.emplace(print, added);
  return added;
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
    FrameRef& frame = by_text_[Fingerprint::of(text)].frame;
    if (frame == nullptr) frame = &frames_.add(members);
    stack.push_back({ip, frame});
  }
}

}  // namespace perfpipe::ndjson
