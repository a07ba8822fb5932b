#include "formats/ndjson/reader.h"

#include "base/text.h"
#include "formats/ndjson/event_parser.h"
#include "formats/ndjson/joiner.h"
#include "io/line_reader.h"

namespace perfpipe::ndjson {
namespace {

static_assert(io::Input::kPadding >= simdjson::SIMDJSON_PADDING);

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
constexpr std::string_view kCutShort = "the JSON is cut short";

std::string cause_of(simdjson::error_code error) {
  switch (error) {
    case simdjson::MEMALLOC: throw std::bad_alloc();
    case simdjson::UTF8_ERROR: return "the text is not UTF-8; save it as that";
    case simdjson::DEPTH_ERROR: return fmt::format("nested past the limit of {}", kMaxDepth);
    default: return fmt::format("not valid JSON: {}", simdjson::error_message(error));
  }
}

// Divides one input into JSON documents, and reports those that are no events.
class DocumentReader {
 public:
  DocumentReader(io::Input& input, EventParser& parser, Sink& sink)
      : input_(input), lines_(input, io::LineReader::Cr::kMayStay), parser_(parser), sink_(sink) {}

  void run() {
    while (const auto line = next_line()) take(trimmed(*line));
    if (!joiner_.empty()) report(kCutShort);
  }

 private:
  std::optional<std::string_view> next_line() {
    try {
      if (joiner_.document().size() <= io::LineReader::kMaxLineSize) return lines_.next();
      report(fmt::format("the event is longer than the limit of {} MiB",
                         io::LineReader::kMaxLineSize >> 20));
    } catch (const Malformed& too_long) {
      first_line_ = lines_.line_number();
      report(too_long.what());
    }
    return std::nullopt;
  }

  void take(std::string_view line) {
    // Files joined with cat keep their byte order marks.
    if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
    if (!joiner_.empty() && line.starts_with(R"({"type":)")) report(kCutShort);
    if (joiner_.empty()) {
      first_line_ = lines_.line_number();
      if (line.empty() || deliver(line) == simdjson::SUCCESS) return;
    }
    join(line);
  }

  void join(std::string_view line) {
    while (!line.empty()) {
      if (joiner_.empty()) first_line_ = lines_.line_number();
      const Joiner::Result result = joiner_.feed(line);
      if (result == Joiner::Result::kIncomplete) return;
      if (result == Joiner::Result::kStringLeftOpen) return report(kCutShort);

      std::string document = std::move(joiner_.document());
      joiner_.clear();
      const size_t size = document.size();
      document.append(simdjson::SIMDJSON_PADDING, ' ');
      if (const auto error = deliver({document.data(), size})) return report(cause_of(error));
      line = trimmed(line);
      if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
    }
  }

  simdjson::error_code deliver(std::string_view json) {
    try {
      return parser_.deliver(json, sink_);
    } catch (const BadEvent& bad) {
      report(bad.what());
      return simdjson::SUCCESS;
    }
  }

  void report(std::string_view cause) {
    joiner_.clear();
    sink_.on_record(
        Record(Damage{input_.name(), Damage::Unit::kLine, first_line_, std::string(cause)}));
  }

  io::Input& input_;
  io::LineReader lines_;
  EventParser& parser_;
  Sink& sink_;
  Joiner joiner_;
  u64 first_line_ = 0;  // of the current document
};

}  // namespace

Reader::Reader() : parser_(std::make_unique<EventParser>()) {}
Reader::~Reader() = default;

void Reader::read(io::Input& input, Sink& sink) { DocumentReader(input, *parser_, sink).run(); }

}  // namespace perfpipe::ndjson
