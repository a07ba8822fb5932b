// pannotate: show where the samples fall within functions.
#include <charconv>
#include <filesystem>

#include "base/error.h"
#include "cli/run.h"
#include "cli/sample_options.h"
#include "cli/search_options.h"
#include "views/annotate/report.h"
#include "views/tables/printer.h"

namespace perfpipe {
namespace {

void add_view_options(cli::Options& options, annotate::Request& request) {
  annotate::Style& style = request.style;
  const auto set_limit = [&style](const std::string& text) {
    const char* end = text.data() + text.size() - (text.ends_with('%') ? 1 : 0);
    const auto [rest, error] = std::from_chars(text.data(), end, style.least_percent);
    if (error != std::errc() || rest != end ||
        !(style.least_percent >= 0 && style.least_percent <= 100)) {
      throw UsageError("--percent-limit takes a number from 0 to 100, not '{}'", text);
    }
  };
  const auto add_prefix = [&request](const std::string& pair) {
    const size_t equals = pair.find('=');
    if (equals == 0 || equals == pair.npos)
      throw UsageError("--prefix-map takes OLD=NEW, not '{}'", pair);
    request.source_paths.prefixes.emplace_back(pair.substr(0, equals), pair.substr(equals + 1));
  };
  const auto add_folder = [&request](const std::string& folder) {
    std::error_code error;
    if (!std::filesystem::is_directory(folder, error))
      throw UsageError("--source-dir: {} is not a folder", folder);
    request.source_paths.folders.push_back(folder);
  };
  options.number("-n,--limit", "N", request.most_routines, "Show the N hottest functions", 1);
  options.flag("--source", style.shows_instructions, "Show only source lines", false);
  options.flag("--asm", style.shows_lines, "Show only instructions, by address", false);
  options.flag("--json", request.wants_json, "Write a row of JSON for each line and instruction");
  options.flag("-d,--data", request.wants_members, "Show the type and member beside an access");
  options.option("--percent-limit", "PERCENT", set_limit, "Fold what is colder (default: 0.5)");
  options.choice("--percent-type", style.is_global, {{"local", false}, {"global", true}},
                 "Give shares of the function (default), or of the profile");
  options.choice("-M,--disassembler-style", request.syntax,
                 {{"att", disasm::Syntax::kAtt}, {"intel", disasm::Syntax::kIntel}},
                 "Write instructions in this syntax (default: att)");
  options.option("--source-dir", "DIR", add_folder, "Also look for source files under DIR");
  options.option("--prefix-map", "OLD=NEW", add_prefix, "Look in NEW for what was compiled in OLD");
}

// A program is often named after a function, as "main" is, so a plain word is never an input.
bool is_input(const std::string& operand) {
  std::error_code error;
  return operand == "-" ||
         (operand.find_first_of("./") != operand.npos && std::filesystem::exists(operand, error) &&
          !std::filesystem::is_directory(operand, error));
}

int pannotate(int argc, char** argv, Log& log) {
  cli::Options options("pannotate", "Show the hot lines and instructions of functions",
                       "psym perf.data | pannotate parse_line");
  annotate::Request request;
  std::vector<std::string> operands;
  objects::SearchPaths search_paths;
  options.operands("NAME", operands,
                   "Functions or regexes (default: the hottest), and input files");
  add_view_options(options, request);
  const cli::SampleOptions samples(options);
  cli::add_search_options(options, search_paths);
  cli::Filter filter(options, log, false);
  options.parse(argc, argv);
  if (!request.style.shows_lines && !request.style.shows_instructions) {
    throw UsageError("--source and --asm each leave out the other; give neither to see both");
  }
  for (const std::string& operand : operands) {
    is_input(operand) ? filter.add_path(operand) : void(request.names.emplace_back(operand));
  }
  request.event = samples.event();
  request.style.has_colour = filter.output().is_terminal() && tables::wants_colour();

  annotate::Collector collector(samples.aggregator_options(), search_paths, log);
  filter.read_events(collector, cli::Accepts::kSymbolized);
  const bool is_complete = write_report(collector, request, filter.output(), log);
  const int status = filter.finish();
  filter.exit(!is_complete && status == cli::kDone ? cli::kFailed : status);
}

}  // namespace
}  // namespace perfpipe

int main(int argc, char** argv) {
  return perfpipe::cli::run(
      "pannotate", [&](perfpipe::Log& log) { return perfpipe::pannotate(argc, argv, log); });
}
