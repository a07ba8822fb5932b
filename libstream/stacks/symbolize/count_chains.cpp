#include "stacks/symbolize/count_chains.h"

#include <algorithm>

namespace perfpipe::symbolize {
namespace {

constexpr size_t kMostChainBytes = size_t{16} << 20;

bool is_only_a_chain(const Sample& sample) {
  return sample.callchain && sample.callchain->size() >= 2 && sample.ip && !sample.user_stack &&
         sample.stack.empty() && !sample.comm;
}

// Only records that may be frequent are worth telling apart.
bool may_change_meanings(const Record& record) {
  if (const auto* lost = record.as<Lost>()) return lost->kind == Lost::Kind::kTracking;
  return !record.is<Switch>() && !record.is<Throttle>();
}

}  // namespace

void CountChains::on_record(const Record& record) {
  if (may_change_meanings(record)) {
    pass_on_sums();
    samples_to_pass_ = std::max(samples_to_pass_, kSamplesBeforeCounting);
  }
  next_.on_record(record);
}

void CountChains::on_sample(Sample& sample) {
  if (!is_only_a_chain(sample)) return next_.on_sample(sample);
  if (samples_to_pass_ > 0) {
    --samples_to_pass_;
    return next_.on_sample(sample);
  }
  if (needs_times_(sample.pid)) return next_.on_sample(sample);
  while (!sums_.add(sample)) pass_on_sums();
  ++samples_counted_;
  if (sums_.size_in_bytes() > kMostChainBytes) pass_on_full_table();
}

void CountChains::on_end() {
  pass_on_sums();
  next_.on_end();
}

// Where three chains in four are new, counting costs more than it saves, so it rests for a while.
void CountChains::pass_on_full_table() {
  constexpr u64 kTablesBetweenTries = 10;
  if (4 * sums_.size() > 3 * samples_counted_) {
    samples_to_pass_ = kTablesBetweenTries * samples_counted_;
  }
  pass_on_sums();
}

void CountChains::pass_on_sums() {
  if (std::exchange(samples_counted_, 0) != 0) sums_.drain(next_);
}

}  // namespace perfpipe::symbolize
