#include "cli/wrong_input.h"

#include "base/error.h"

namespace perfpipe::cli {
namespace {

// Shows how `command` would be given this input.
std::string reading(std::string_view command, const io::Input& input) {
  const bool is_named = input.is_on_disk() && input.name() != "standard input";
  return is_named ? fmt::format("{} {}", command, input.name()) : fmt::format("... | {}", command);
}

}  // namespace

void throw_wrong_format(const io::Input& input, const readers::Format& format,
                        const std::string& tool) {
  using enum readers::Content;
  const std::string& name = input.name();
  const std::string_view advice = "make a recording with: pcap-rec -o perf.data -- COMMAND";
  if (!input.fault().empty()) throw Error("{}: {}", name, input.fault());
  switch (format.content) {
    case kRawEvents: throw_needs_psym(input, tool);
    case kDecodedEvents:
      throw Error("{} is {} already; the next stage is: {}", name, format.name,
                  reading("psym", input));
    case kNothing: throw Error("{} is empty; {}", name, advice);
    case kElf:
      throw Error("{} is an ELF file, not a recording; to profile it, run: pcap-rec -- {} | psym",
                  name, input.is_regular_file() ? name : "COMMAND");
    case kFoldedStacks:
      throw Error(
          "{} is text, not a recording or NDJSON; folded stacks go to pfold or pflame, or {}", name,
          advice);
    case kOther: break;
  }
  if (format.unpacker.empty())
    throw Error("{} is not a perf recording or NDJSON; {}", name, advice);
  throw Error("{} is compressed; run: {} | {}", name, reading(format.unpacker, input), tool);
}

void throw_needs_psym(const io::Input& input, const std::string& tool) {
  throw Error("the samples in {} have no named stacks yet; run: {} | {}", input.name(),
              reading("psym", input), tool);
}

}  // namespace perfpipe::cli
