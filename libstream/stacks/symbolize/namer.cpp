#include "stacks/symbolize/namer.h"

namespace perfpipe::symbolize {

void Namer::on_sample(Sample& sample) {
  const u64 count = sample.count.value_or(1);
  stack_.clear();
  bool was_interrupted = false;
  for (const StackEntry& entry : sample.stack) {
    Site* site = &Site::of(entry);
    // A kernel chain does not mark where an interrupt came in. Only the names show it.
    if (was_interrupted && site->kernel && !site->interrupted) {
      site = &kernel_.site_at({entry.ip, true});
    }
    if (site->pending != nullptr) sites_.apply(*site, site->pending->name(*site));
    was_interrupted = site->enters_interrupt;
    site->hits += count;
    for (const Frame* inlined : site->inlined_frames) stack_.push_back({entry.ip, inlined});
    stack_.emplace_back() = {entry.ip, site};
  }
  sample.stack = stack_;
  next_.on_sample(sample);
}

}  // namespace perfpipe::symbolize
