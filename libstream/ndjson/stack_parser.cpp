#include "ndjson/stack_parser.h"

#include <array>

#include "base/text.h"
#include "ndjson/json_text.h"

namespace perfpipe::ndjson {
namespace {

constexpr std::string_view kFrameStart = R"({"ip":"0x)";

constexpr auto kHexValues = [] {
  std::array<signed char, 256> values{};
  values.fill(-1);
  for (signed char value = 0; value < 16; ++value) values["0123456789abcdef"[value]] = value;
  return values;
}();

// Takes `{"ip":"0x…"` from the front of `text`.
std::optional<Address> take_ip(std::string_view& text) {
  if (!text.starts_with(kFrameStart)) return std::nullopt;
  const size_t limit = std::min(text.size() - 1, kFrameStart.size() + 16);
  size_t end = kFrameStart.size();
  Address ip = 0;
  for (int digit = 0; end < limit && (digit = kHexValues[static_cast<u8>(text[end])]) >= 0; ++end) {
    ip = ip << 4 | digit;
  }
  if (end == kFrameStart.size() || text[end] != '"') return std::nullopt;
  text.remove_prefix(end + 1);
  return ip;
}

Inode as_inode(const Member& member) {
  std::string_view text = as_text(member);
  const auto next = [&] {
    const auto number = parse_number<u64>(take_until(text, ':'));
    if (!number) throw_wrong_kind(member, "MAJOR:MINOR:INODE:GENERATION");
    return *number;
  };
  return {static_cast<u32>(next()), static_cast<u32>(next()), next(), next()};
}

BuildId as_build_id(const Member& member) {
  auto id = BuildId::from_hex(as_text(member));
  if (!id) throw_wrong_kind(member, "hexadecimal bytes");
  return std::move(*id);
}

void set_field(Frame& frame, const Member& member) {
  const std::string_view name = member.key;
  const auto bytes = [&] { return unescape_bytes(as_text(member)); };
  // clang-format off
  if (name == "sym") frame.sym = bytes();
  else if (name == "off") frame.off = as_u64(member);
  else if (name == "dso") frame.object.path = bytes();
  else if (name == "build_id") frame.object.build_id = as_build_id(member);
  else if (name == "inode") frame.object.inode = as_inode(member);
  else if (name == "dso_off") frame.dso_off = FileOffset{as_u64(member)};
  else if (name == "file") frame.file = bytes();
  else if (name == "line") frame.line = static_cast<u32>(as_u64(member));
  else if (name == "why") frame.why = bytes();
  else if (name == "kernel") frame.kernel = as_flag(member);
  else if (name == "inlined") frame.inlined = as_flag(member);
  else if (name == "jit") frame.jit = as_flag(member);
  else if (name == "interrupted") frame.interrupted = as_flag(member);
  else frame.unknown_fields.add(unescape_bytes(name), to_value(member.value));
  // clang-format on
}

Frame to_frame(Element element, Address& ip) {
  simdjson::dom::object members;
  if (element.get(members) != simdjson::SUCCESS) throw BadEvent("a frame must be an object");
  Frame frame;
  for (const Member& member : members) {
    if (member.value.is_null()) continue;
    if (member.key == "ip") {
      ip = as_u64(member);
    } else {
      set_field(frame, member);
    }
  }
  return frame;
}

}  // namespace

bool StackParser::parse_compact(std::string_view text, std::vector<StackEntry>& stack) {
  guesses_.resize(size_t{1} << kGuessBits);
  u64 frames_at_this_ip = 0;  // inlined frames share one
  while (const auto ip = take_ip(text)) {
    frames_at_this_ip = !stack.empty() && stack.back().ip == *ip ? frames_at_this_ip + 1 : 0;
    const u64 hash = (*ip + (frames_at_this_ip << 48)) * 0x9e3779b97f4a7c15;
    Known& guess = guesses_[hash >> (64 - kGuessBits)];
    if (guess.frame == nullptr || !text.starts_with(guess.text)) guess = recognise(text);
    if (guess.frame == nullptr) return false;

    stack.push_back({*ip, guess.frame});
    text.remove_prefix(guess.text.size());
    if (!text.starts_with(',')) return text.empty();
    text.remove_prefix(1);
  }
  return false;
}

StackParser::Known StackParser::recognise(std::string_view text) {
  // If this is not really the frame's end, what precedes it does not parse.
  const size_t end = text.find(R"(},{"ip")");
  if (end != std::string_view::npos) text = text.substr(0, end + 1);
  if (const auto known = by_text_.find(text); known != by_text_.end()) {
    return {known->first, known->second};
  }
  Element element;
  if (parser_.parse(R"({"ip":0)", text).get(element) != simdjson::SUCCESS) return {};
  if (text.front() != ',' && text.front() != '}') return {};
  Address ignored = 0;
  return remember(std::string(text), to_frame(element, ignored));
}

void StackParser::parse(const Member& member, std::vector<StackEntry>& stack) {
  for (const Element element : as<simdjson::dom::array>(member, "an array")) {
    Address ip = 0;
    Frame frame = to_frame(element, ip);
    std::string text = frame_text_after_ip(frame);
    const auto known = by_text_.find(text);
    stack.push_back({ip, known != by_text_.end()
                             ? known->second
                             : remember(std::move(text), std::move(frame)).frame});
  }
}

StackParser::Known StackParser::remember(std::string text, Frame frame) {
  const Known known{texts_.emplace_back(std::move(text)), &frames_.add(std::move(frame))};
  by_text_.emplace(known.text, known.frame);
  return known;
}

}  // namespace perfpipe::ndjson
