#include "symbolize/namer.h"

namespace perfpipe::symbolize {

void Namer::on_sample(Sample& sample) {
  stack_.clear();
  bool was_interrupted = false;
  for (const StackEntry& entry : sample.stack) {
    Site* site = &sites_.of(*entry.frame);
    // A kernel chain does not mark where an interrupt came in. Only the names show it.
    if (was_interrupted && site->frame->kernel && !site->frame->interrupted) {
      site = &kernel_.site_at({entry.ip, true});
    }
    if (site->pending != nullptr) sites_.apply(*site, site->pending->name(*site->frame));
    was_interrupted = site->enters_interrupt;
    site->hits += sample.count.value_or(1);
    for (const Frame* inlined : site->inlined) stack_.push_back({entry.ip, inlined});
    stack_.push_back({entry.ip, site->frame});
  }
  sample.stack = stack_;
  next_.on_sample(sample);
}

}  // namespace perfpipe::symbolize
