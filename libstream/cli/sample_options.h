#pragma once

#include "cli/filter.h"
#include "cli/options.h"
#include "profile/aggregator.h"

namespace perfpipe::cli {

// These options choose samples and weigh them, in every tool that adds up stacks.
class SampleOptions {
 public:
  // This adds -e, --weight, --time, --focus, --ignore, and an option for each task key.
  explicit SampleOptions(Options& options);
  SampleOptions(const SampleOptions&) = delete;
  // This adds those that change stacks, such as --no-comm and --data.
  void add_stack_options(Options& options);

  const std::string& event() const { return event_; }
  const profile::AggregatorOptions& aggregator_options() const { return aggregator_; }

  // These read all inputs, or one, of samples or of folded stacks. Two columns need `on_pair`.
  void read(Filter& filter, profile::Aggregator& aggregator,
            const folded::PairHandler& on_pair = {}) const;
  void read(Filter& filter, io::Input& input, const Filter::Format& format,
            profile::Aggregator& aggregator, const folded::PairHandler& on_pair = {}) const;
  // This reads the two inputs of --diff, or one in which difffolded.pl has joined them.
  void read_two(Filter& filter, profile::Aggregator& before, profile::Aggregator& after) const;

  // From now on, folded input is refused because this option of the tool's needs what it lacks.
  void refuse_folded_input(std::string_view option, std::string_view missing);
  // This throws UsageError if an option needs more than the folded text in `input` can say.
  void check_folded_input(const std::string& input) const;

 private:
  profile::AggregatorOptions aggregator_;
  std::string event_;
  std::vector<std::pair<std::string, std::string>> refusals_;
};

}  // namespace perfpipe::cli
