#include "base/error.h"
#include "cli/filter.h"
#include "cli/run.h"
#include "cli/search_options.h"
#include "formats/ndjson/writer.h"
#include "views/datatype/annotator.h"
#include "views/datatype/report.h"

namespace perfpipe {
namespace {

int ptype(int argc, char** argv, Log& log) {
  cli::Options options("ptype", "Attribute samples to the data types and members that they touched",
                       "pcap-rec -d -- ./server | psym | ptype");
  datatype::ReportOptions report;
  bool wants_statistics = false;
  bool wants_json = false;
  objects::SearchPaths search_paths;
  options.option("--type", "NAME", report.only_type, "Show only this type, with all its members");
  options.flag("--all", report.shows_all, "Show cold types and members too");
  options.flag("--stat", wants_statistics, "Show the share typed, and why the rest was not");
  options.flag("--json", wants_json,
               "Pass the stream on, with `data` in place of each sample's registers");
  cli::add_search_options(options, search_paths);
  cli::Filter filter(options, log);
  options.parse(argc, argv);
  if (wants_json && !report.only_type.empty()) {
    throw UsageError("--json passes on every sample; pick a type from its output with jq");
  }

  objects::Finder finder(search_paths, log);
  io::Output& output = filter.output();
  ndjson::Writer writer(output);
  datatype::Annotator annotator(finder, log, wants_json ? &writer : nullptr);
  filter.read_events(annotator, cli::Accepts::kSymbolized);

  const datatype::Profile& profile = annotator.profile();
  const bool has_nothing = !wants_json && !write_report(profile, report, output);
  if (wants_json) {
    for (const std::string& line : datatype::false_sharing(profile)) log.say("{}", line);
  }
  if (wants_statistics) {
    for (const std::string& line : datatype::statistics(profile)) {
      wants_json ? log.say("{}", line) : output.print("{}\n", line);
    }
  }
  const int status = filter.finish();

  for (const std::string& line : profile.advice()) log.say("{}", line);
  if (has_nothing && profile.has_typed_samples()) {
    log.say("no sample is on a type called '{}'; leave out --type to see which are",
            report.only_type);
  }
  return has_nothing && !wants_statistics && status == cli::kDone ? cli::kFailed : status;
}

}  // namespace
}  // namespace perfpipe

int main(int argc, char** argv) {
  return perfpipe::cli::run("ptype",
                            [&](perfpipe::Log& log) { return perfpipe::ptype(argc, argv, log); });
}
