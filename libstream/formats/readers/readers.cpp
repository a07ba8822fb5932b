#include "formats/readers/readers.h"

#include <array>

#include "base/text.h"
#include "formats/folded/reader.h"
#include "formats/perfdata/reader.h"
#include "formats/pprof/reader.h"
#include "formats/script/reader.h"

namespace perfpipe::readers {
namespace {

Match yes_if(bool condition) { return condition ? Match::kYes : Match::kNo; }
Match not_yet(const Prefix& prefix) { return prefix.is_complete ? Match::kNo : Match::kNeedsMore; }

Match starts_with(const Prefix& prefix, Bytes magic) {
  if (prefix.bytes.starts_with(magic)) return Match::kYes;
  return magic.starts_with(prefix.bytes) ? not_yet(prefix) : Match::kNo;
}

Match is_perf_data(const Prefix& prefix) {
  if (prefix.bytes.size() < perfdata::kMagicSize) return not_yet(prefix);
  return yes_if(perfdata::has_magic(prefix.bytes));
}

Match is_elf(const Prefix& prefix) { return starts_with(prefix, "\177ELF"); }
Match is_gzip(const Prefix& prefix) { return starts_with(prefix, "\x1f\x8b"); }
Match is_zstd(const Prefix& prefix) {
  const Match match = starts_with(prefix, "\x28\xb5\x2f\xfd");
  // pzstd begins with a skippable frame.
  return match != Match::kNo ? match : starts_with(prefix, "\x50\x2a\x4d\x18");
}
Match is_xz(const Prefix& prefix) { return starts_with(prefix, "\3757zXZ"); }
Match is_bzip2(const Prefix& prefix) { return starts_with(prefix, "BZh"); }

Match is_pprof(const Prefix& prefix) {
  const std::optional<bool> answer = pprof::is_profile(prefix.bytes);
  return answer ? yes_if(*answer) : not_yet(prefix);
}

Match is_script(const Prefix& prefix) {
  auto answer = script::is_script_text(prefix.bytes);
  // The last line may have no ending.
  if (!answer && prefix.is_complete)
    answer = script::is_script_text(std::string(prefix.bytes) + '\n');
  return answer ? yes_if(*answer) : not_yet(prefix);
}

Match is_blank(const Prefix& prefix) {
  if (!trimmed(prefix.bytes).empty()) return Match::kNo;
  return prefix.is_complete ? yes_if(prefix.bytes.size() < kPrefixSize) : Match::kNeedsMore;
}

bool has_early_nul(Bytes bytes) { return bytes.substr(0, 512).find('\0') != Bytes::npos; }

Match is_ndjson(const Prefix& prefix) {
  // Folded stacks may start with a bracket too, but not with a quote after it.
  Bytes rest = trimmed(prefix.bytes);
  if (rest == "{" && prefix.is_complete) return Match::kYes;
  if (take_prefix(rest, "[")) rest = trimmed(rest);
  if (take_prefix(rest, "{") && trimmed(rest).starts_with('"')) return Match::kYes;
  // A note or a message above the events is damage, and no reason to refuse them.
  const size_t event_at = prefix.bytes.find("\n{\"type\":");
  if (has_early_nul(prefix.bytes.substr(0, event_at))) return Match::kNo;
  return event_at != Bytes::npos ? Match::kYes : not_yet(prefix);
}

// Any other text goes to the folded reader, which can say what is wrong with it. Names may hold
// NULs, so those rule it out only if the first line has no weight.
Match is_folded(const Prefix& prefix) {
  if (!prefix.is_complete) return Match::kNeedsMore;
  return yes_if(!has_early_nul(prefix.bytes) || folded::starts_with_folded_line(prefix.bytes));
}

void read_perf_data(io::Input& input, Sink& sink, State& state) {
  perfdata::read(input, sink, state.interest);
}

void read_ndjson(io::Input& input, Sink& sink, State& state) { state.ndjson.read(input, sink); }

void read_pprof(io::Input& input, Sink& sink, State& /*state*/) { pprof::read(input, sink); }
void read_script(io::Input& input, Sink& sink, State& /*state*/) { script::read(input, sink); }

constexpr Format kGzip{Content::kOther, false, is_gzip, nullptr, {}, "zcat"};
constexpr Format kZstd{Content::kOther, false, is_zstd, nullptr, {}, "zstdcat"};
constexpr Format kPerfData{Content::kRawEvents, false, is_perf_data, read_perf_data};
constexpr Format kUnknown{Content::kOther, false, nullptr};

// The first row that matches wins. Binary formats must come before text.
constexpr auto kFormats = std::to_array<Format>({
    kPerfData,
    {Content::kElf, false, is_elf},
    kGzip,
    kZstd,
    {Content::kOther, false, is_xz, nullptr, {}, "xzcat"},
    {Content::kOther, false, is_bzip2, nullptr, {}, "bzcat"},
    {Content::kDecodedEvents, false, is_pprof, read_pprof, "a pprof profile"},
    {Content::kNothing, true, is_blank},
    {Content::kDecodedEvents, true, is_script, read_script, "the text of perf script"},
    {Content::kDecodedEvents, true, is_ndjson, read_ndjson, "NDJSON"},
    {Content::kFoldedStacks, true, is_folded},
});

bool matches(const Format& format, io::Input& input) {
  for (size_t wanted = 1;;) {
    const Bytes bytes = input.peek(wanted).substr(0, kPrefixSize);
    const Match match = format.test({bytes, bytes.size() < wanted || bytes.size() == kPrefixSize});
    if (match != Match::kNeedsMore) return match == Match::kYes;
    wanted = bytes.size() + 1;
  }
}

}  // namespace

const Format& format_of(io::Input& input) {
  if (input.is_directory()) return kPerfData;
  if (matches(kGzip, input)) input.begin_decompressing(io::Decompressor::Format::kGzip);
  if (matches(kZstd, input)) input.begin_decompressing(io::Decompressor::Format::kZstd);
  bool in_text = false;
  for (const Format& format : kFormats) {
    if (format.is_text && !std::exchange(in_text, true)) input.begin_text();
    if (matches(format, input)) return format;
  }
  return kUnknown;
}

}  // namespace perfpipe::readers
