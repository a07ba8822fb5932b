#include "stacks/symbolize/count_chains.h"

namespace perfpipe::symbolize {
namespace {

// Until then samples go on one by one. That opens files while their processes live, starts symbols
// loading, and spares a recording that changes all the time a table that would gain nothing.
constexpr u64 kSamplesBeforeCounting = 1000;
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
    samples_since_change_ = 0;
  }
  next_.on_record(record);
}

void CountChains::on_sample(Sample& sample) {
  if (!is_only_a_chain(sample) || ++samples_since_change_ <= kSamplesBeforeCounting ||
      needs_times_(sample.pid)) {
    return next_.on_sample(sample);
  }
  if (sums_.size_in_bytes() > kMostChainBytes) pass_on_sums();
  while (!sums_.add(sample)) pass_on_sums();
  has_sums_ = true;
}

void CountChains::on_end() {
  pass_on_sums();
  next_.on_end();
}

void CountChains::pass_on_sums() {
  if (std::exchange(has_sums_, false)) sums_.drain(next_);
}

}  // namespace perfpipe::symbolize
