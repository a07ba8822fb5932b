#include "stacks/waits/preemptions.h"

namespace perfpipe::waits {

void Preemptions::add_seen(Sighting sighting) {
  ledger_.charge({sighting.time, sighting.length}, WaitState::kRunnable, sighting.stack);
  seen_.add(std::move(sighting));
}

void Preemptions::add_unseen(Spans spans, const Stack& guess) {
  if (spans.total() == 0) return;
  unseen_.push_back({std::move(spans), guess});
  if (!sources_.samples_switches()) settle_before(kEndOfTime);
}

void Preemptions::settle_before(u64 time) {
  for (Unseen& unseen : unseen_) {
    unseen.spans.take_before(time, [&](Span span) {
      ledger_.charge(span, WaitState::kRunnable, stack_for(span, unseen.guess));
    });
  }
  std::erase_if(unseen_, [](const Unseen& unseen) { return unseen.spans.total() == 0; });
  seen_.forget_before(time);
}

const Stack& Preemptions::stack_for(Span span, const Stack& guess) const {
  const u64 length = span.length / span.count;
  const Sighting* seen = length > kLongWait ? nullptr : seen_.nearest(span.time, rank_of(length));
  const bool is_better =
      seen != nullptr && (fills_in(*seen, guess) || seen_.recurs_across(*seen, span.time));
  return is_better ? seen->stack : guess;
}

// A guess that has only callers is filled in by a preemption that came while the thread worked
// within them. A thread of the kernel has no callers at either time.
bool Preemptions::fills_in(const Sighting& sighting, const Stack& guess) const {
  if (!guess.is_known()) return !sighting.before.is_known();
  if (guess.sites.front().site != ledger_.unknown.site) return false;
  const auto callers = std::span(guess.sites).subspan(1);
  return shared_depth(sighting.before.sites, callers, sites_) == callers.size();
}

}  // namespace perfpipe::waits
