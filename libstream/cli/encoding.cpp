#include "cli/encoding.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"
#include "formats/perfdata/reader.h"

namespace perfpipe::cli {
namespace {

constexpr size_t kMagicSize = 8;

// The first characters other than white space. They may trickle in through a pipe.
std::string first_marks(io::Input& input, size_t count) {
  constexpr size_t kMostToSearch = size_t{1} << 20;
  std::string marks;
  for (size_t at = 0; marks.size() < count && at < kMostToSearch; ++at) {
    const Bytes text = input.peek(at + 1);
    if (at == text.size()) break;
    marks += trimmed(text.substr(at, 1));
  }
  return marks;
}

std::string_view unpacker_of(Bytes start) {
  constexpr std::array<std::pair<Bytes, std::string_view>, 4> kUnpackers = {
      {{"\x1f\x8b", "zcat"},
       {"\x28\xb5\x2f\xfd", "zstdcat"},
       {"\3757zXZ", "xzcat"},
       {"BZh", "bzcat"}}};
  const auto* found = std::ranges::find_if(
      kUnpackers, [&](const auto& unpacker) { return start.starts_with(unpacker.first); });
  return found == kUnpackers.end() ? "" : found->second;
}

// How `command` would be given this input.
std::string reading(const std::string& command, const io::Input& input) {
  const bool is_named = input.is_regular_file() || input.is_directory();
  return is_named && input.name() != "standard input" ? command + " " + input.name()
                                                      : "... | " + command;
}

}  // namespace

Encoding tell_encoding(io::Input& input) {
  if (input.is_directory()) return Encoding::kRaw;
  const Bytes start = input.peek(kMagicSize);
  if (perfdata::has_magic(start)) return Encoding::kRaw;
  if (start.starts_with("\177ELF")) return Encoding::kElf;
  if (!unpacker_of(start).empty()) return Encoding::kOther;

  input.begin_text();
  // Folded stacks may start with a bracket too, but not with a quote after it.
  const std::string marks = first_marks(input, 3);
  if (marks.empty() && input.peek(0).size() < size_t{1} << 20) return Encoding::kEmpty;
  if (marks.starts_with("{\"") || marks == "[{\"" || marks == "{") return Encoding::kNdjson;
  const Bytes text = input.peek(0);
  if (text.substr(0, 512).find('\0') != Bytes::npos) return Encoding::kOther;
  // A note or a message above the events is damage, and no reason to refuse them.
  return text.find("\n{\"type\":") != Bytes::npos ? Encoding::kNdjson : Encoding::kText;
}

void require_stage(io::Input& input, Encoding encoding, Takes stage, const std::string& tool) {
  const std::string& name = input.name();
  const std::string_view advice = "make a recording with: pcap-rec -o perf.data -- COMMAND";
  switch (encoding) {
    case Encoding::kRaw:
      if (stage == Takes::kNamed) throw_needs_psym(input, tool);
      return;
    case Encoding::kNdjson:
      if (stage != Takes::kRaw) return;
      throw Error("{} is NDJSON already; the next stage is: {}", name, reading("psym", input));
    case Encoding::kEmpty: throw Error("{} is empty; {}", name, advice);
    case Encoding::kElf:
      throw Error("{} is an ELF file, not a recording; to profile it, run: pcap-rec -- {} | psym",
                  name, input.is_regular_file() ? name : "COMMAND");
    case Encoding::kText:
      throw Error(
          "{} is text, not a recording or NDJSON; folded stacks go to pfold or pflame, or {}", name,
          advice);
    case Encoding::kOther: break;
  }
  if (const std::string_view unpacker = unpacker_of(input.peek(0)); !unpacker.empty()) {
    throw Error("{} is compressed; run: {} | {}", name, reading(std::string(unpacker), input),
                tool);
  }
  throw Error("{} is not a perf recording or NDJSON; {}", name, advice);
}

void throw_needs_psym(const io::Input& input, const std::string& tool) {
  throw Error("the samples in {} have no named stacks yet; run: {} | {}", input.name(),
              reading("psym", input), tool);
}

}  // namespace perfpipe::cli
