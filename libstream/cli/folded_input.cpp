#include "cli/folded_input.h"

#include "base/error.h"

namespace perfpipe::cli {
namespace {

[[noreturn]] void throw_not_folded(const io::Input& input, const std::string& tool, bool is_named) {
  const bool has_path = input.name() != "standard input";
  const std::string_view first = is_named ? "pfold" : "psym";
  throw Error("{} holds samples, not folded stacks; run: {} | {}{}", input.name(),
              has_path ? fmt::format("{} {}", first, input.name()) : fmt::format("... | {}", first),
              is_named ? "" : "pfold | ", tool);
}

// Only a sample shows whether NDJSON has been through psym.
class StageFinder final : public Sink {
 public:
  StageFinder(const io::Input& input, const std::string& tool) : input_(input), tool_(tool) {}

  void on_record(const Record& /*record*/) override {}
  void on_sample(Sample& sample) override {
    throw_not_folded(input_, tool_, !sample.stack.empty());
  }

 private:
  const io::Input& input_;
  const std::string& tool_;
};

}  // namespace

bool is_folded(const Filter& filter, io::Input& input, Encoding encoding) {
  if (encoding == Encoding::kEmpty) return filter.paths().size() > 1;
  // Names may hold NULs, which make text look like any other file.
  return encoding == Encoding::kText ||
         (encoding == Encoding::kOther && folded::starts_with_folded_line(input.peek(0)));
}

void read_folded(Filter& filter, io::Input& input, Encoding encoding, const std::string& tool,
                 const std::function<void(const folded::FoldedLine&)>& on_line) {
  if (encoding == Encoding::kEmpty || is_folded(filter, input, encoding)) {
    folded::read_folded(input, on_line, [&](const Damage& damage) { filter.note_damage(damage); });
    return;
  }
  if (encoding != Encoding::kRaw) {
    StageFinder finder(input, tool);
    Splitter splitter(finder);
    filter.read_events(input, encoding, splitter, Takes::kAny);
  }
  throw_not_folded(input, tool, false);
}

}  // namespace perfpipe::cli
