#include "formats/ndjson/stack_parser.h"

#include "base/text.h"
#include "formats/ndjson/json_text.h"

namespace perfpipe::ndjson {

bool StackParser::parse_compact(std::string_view text, i32 tid, std::vector<StackEntry>& stack) {
  guesses_.resize(size_t{1} << kGuessBits);
  Recent& recent = by_thread_[static_cast<u32>(tid) % by_thread_.size()];
  latest_.entries.clear();
  latest_.sizes.clear();
  const std::optional<size_t> shared = read_frames(text, recent);
  if (!shared) return false;
  if (recent.text.size() < text.size()) recent.text = text;
  text.copy(&recent.text[recent.text.size() - text.size()], text.size() - *shared);
  recent.entries.swap(latest_.entries);
  recent.sizes.swap(latest_.sizes);
  stack = recent.entries;
  return true;
}

std::optional<size_t> StackParser::read_frames(std::string_view text, const Recent& earlier) {
  u64 previous_hash = 0;
  u64 repeats = 0;  // inlined frames share an address
  for (size_t first = 0; true;) {
    while (first < earlier.sizes.size() && earlier.sizes[first] > text.size()) ++first;
    if (latest_.end_like(earlier, first, text)) return text.size();
    latest_.sizes.push_back(text.size());
    if (!take_prefix(text, kFrameStart)) return std::nullopt;

    const auto lead = load<Lead>(text.data());
    const u64 hash = (lead[0] * 0x9e3779b97f4a7c15) ^ (lead[1] * 0xc2b2ae3d27d4eb4f);
    repeats = hash == std::exchange(previous_hash, hash) ? repeats + 1 : 0;
    Guess& guess = guesses_[((hash >> (64 - kGuessBits)) + repeats) % (size_t{1} << kGuessBits)];
    if (!guess.fits(lead, text)) guess = read_frame(text);
    if (guess.known.frame == nullptr) return std::nullopt;

    latest_.entries.emplace_back() = {guess.ip, guess.known.frame};
    text.remove_prefix(guess.digit_count + guess.known.text.size());
    if (!take_prefix(text, ",")) return text.empty() ? std::optional(0) : std::nullopt;
  }
}

inline bool StackParser::Recent::end_like(const Recent& earlier, size_t first,
                                          std::string_view rest) {
  if (first == earlier.sizes.size() || earlier.sizes[first] != rest.size() ||
      !earlier.text.ends_with(rest)) {
    return false;
  }
  entries.insert(entries.end(), earlier.entries.begin() + first, earlier.entries.end());
  sizes.insert(sizes.end(), earlier.sizes.begin() + first, earlier.sizes.end());
  return true;
}

inline bool StackParser::Guess::fits(const Lead& its_lead, std::string_view text) const {
  return lead[0] == its_lead[0] && lead[1] == its_lead[1] && known.frame != nullptr &&
         digit_count < text.size() && text.substr(digit_count).starts_with(known.text);
}

// `text` starts at the digits of the `ip`. The result is empty unless they begin a valid frame.
StackParser::Guess StackParser::read_frame(std::string_view text) {
  std::string_view rest = text;
  Address ip = 0;
  const Known known =
      take_hex_digits(rest, ip) && rest.starts_with('"') ? recognise(rest) : Known();
  if (known.frame == nullptr) return {};
  return {load<Lead>(text.data()), text.size() - rest.size(), ip, known};
}

StackParser::Known StackParser::recognise(std::string_view text) {
  // If this is not really the frame's end, what precedes it does not parse.
  const size_t end = text.find(R"(},{"ip")");
  if (end != std::string_view::npos) text = text.substr(0, end + 1);
  if (const auto known = by_text_.find(text); known != by_text_.end()) {
    return {known->first, known->second};
  }
  simdjson::dom::object members;
  if (parser_.parse({kFrameStart, text}).get(members) != simdjson::SUCCESS) return {};
  return remember(text, members);
}

void StackParser::parse(const Member& member, std::vector<StackEntry>& stack) {
  for (const Element element : as<simdjson::dom::array>(member, "an array")) {
    simdjson::dom::object members;
    if (element.get(members) != simdjson::SUCCESS) throw BadEvent("a frame must be an object");
    Address ip = 0;
    std::string text = "{";  // which no compact frame's text starts with
    for (const Member& field : members) {
      if (field.key != "ip") {
        text += simdjson::minify(field);
      } else if (!field.value.is_null()) {
        ip = as_u64(field);
      }
    }
    const auto known = by_text_.find(text);
    stack.push_back({ip, known != by_text_.end() ? known->second : remember(text, members).frame});
  }
}

StackParser::Known StackParser::remember(std::string_view text, simdjson::dom::object members) {
  const Frame& frame = frames_.add(members);
  const Known known{texts_.copy(text), &frame};
  by_text_.emplace(known.text, known.frame);
  return known;
}

}  // namespace perfpipe::ndjson
