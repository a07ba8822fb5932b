#include "cli/sample_options.h"

#include <algorithm>

#include "base/error.h"
#include "profile/managed.h"

namespace perfpipe::cli {
namespace {

void add_selector(Options& options, const profile::TaskKey& key,
                  profile::Selection::Wanted& wanted) {
  const std::string names(key.option);
  const std::string metavar(key.metavar);
  const std::string help(key.help);
  if (key.is_number) return options.id_list(names, metavar, wanted.numbers, help);
  options.option(
      names, metavar, [&wanted](const std::string& list) { wanted.add_names(list); }, help);
}

}  // namespace

SampleOptions::SampleOptions(Options& options) {
  profile::Selection& selection = aggregator_.selection;
  const auto add_to = [](std::vector<profile::Pattern>& patterns) {
    return [&patterns](const std::string& text) { patterns.emplace_back(text); };
  };
  const auto set_weighting = [this](const std::string& word) {
    if (word != "period" && word != "samples") {
      throw UsageError("--weight takes one of period, samples, not '{}'", word);
    }
    aggregator_.weighting =
        word == "period" ? profile::Weighting::kPeriod : profile::Weighting::kSamples;
    refuse_folded_input("--weight", "both periods and counts");
  };
  options.option("-e,--event", "NAME", event_, "Add up this event (default: wall, else the first)");
  options.option("--weight", "period|samples", set_weighting,
                 "Sum periods (default), or count samples");
  for (size_t index = 0; index < profile::kTaskKeys.size(); ++index) {
    add_selector(options, profile::kTaskKeys[index], selection.tasks[index]);
  }
  options.option(
      "--time", "START,STOP", [&selection](const std::string& list) { selection.times.add(list); },
      "Keep only this span: +1.5,+2 or 10%/2 or 14:03,14:04");
  options.option("--focus", "NAME", add_to(selection.focus),
                 "Keep only stacks with this name, or a match of this regex");
  options.option("--ignore", "NAME", add_to(selection.ignore), "Drop such stacks");
}

void SampleOptions::add_stack_options(Options& options) {
  options.flag("--no-comm", aggregator_.keep_comm, "Leave out the thread's name", false);
  const auto hide_runtime = [this] {
    aggregator_.rewrite = profile::ManagedStacks();
    refuse_folded_input("--managed", "the objects of frames");
  };
  options.flag("--managed", hide_runtime,
               "Hide a runtime's own frames between a program's functions");
  options.flag("--data", aggregator_.data, "Put the type and member from ptype --json on top");
}

void SampleOptions::read(Filter& filter, profile::Aggregator& aggregator,
                         const folded::PairHandler& on_pair) const {
  filter.read_events(aggregator, Accepts::kSymbolized, {},
                     [&](io::Input& input, const Filter::Format& format) {
                       read(filter, input, format, aggregator, on_pair);
                     });
}

void SampleOptions::read(Filter& filter, io::Input& input, const Filter::Format& format,
                         profile::Aggregator& aggregator,
                         const folded::PairHandler& on_pair) const {
  if (format.content != readers::Content::kFoldedStacks) {
    return filter.read_events(input, format, aggregator, Accepts::kSymbolized);
  }
  check_folded_input(input.name());
  const auto on_line = [&](const profile::NamedStack& line) { aggregator.add(line); };
  aggregator.add_losses(filter.read_folded(input, on_line, on_pair));
}

void SampleOptions::read_two(Filter& filter, profile::Aggregator& before,
                             profile::Aggregator& after) const {
  const auto expect = [](bool has_two) {
    if (!has_two) throw UsageError("--diff takes two inputs: BEFORE AFTER");
  };
  const std::vector<std::string>& paths = filter.paths();
  expect(paths.size() <= 2 && std::ranges::count(paths, "-") <= 1);
  size_t sides = 0;
  const auto on_pair = [&](const profile::NamedStack& first, const profile::NamedStack& second) {
    before.add(first);
    after.add(second);
    sides = 2;
  };
  filter.for_each_input([&](io::Input& input, const Filter::Format& format) {
    if (paths.size() == 2) return read(filter, input, format, sides++ == 0 ? before : after);
    expect(format.content == readers::Content::kFoldedStacks);
    read(filter, input, format, before, on_pair);
  });
  expect(sides == 2);
  before.agree_with(after);
  after.agree_with(before);
}

void SampleOptions::refuse_folded_input(std::string_view option, std::string_view missing) {
  refusals_.emplace_back(option, missing);
}

void SampleOptions::check_folded_input(const std::string& input) const {
  const auto refuse = [&](bool given, std::string_view option, std::string_view missing) {
    if (!given) return;
    throw UsageError("{} needs {}, which the folded stacks in {} lack; use it on psym's output",
                     option, missing, input);
  };
  const profile::Selection& selection = aggregator_.selection;
  refuse(!event_.empty(), "-e", "event names");
  for (size_t index = 0; index < profile::kTaskKeys.size(); ++index) {
    const profile::TaskKey& key = profile::kTaskKeys[index];
    refuse(&key != profile::kCommKey && !selection.tasks[index].is_empty(),
           fmt::format("--{}", key.name), key.noun);
  }
  refuse(!selection.times.is_empty(), "--time", "times");
  refuse(aggregator_.data, "--data", "types");
  for (const auto& [option, missing] : refusals_) refuse(true, option, missing);
}

}  // namespace perfpipe::cli
