#pragma once

#include <vector>

#include "event/sink.h"
#include "symbolize/site.h"

namespace perfpipe::symbolize {

// The last stage of psym. It names each site the first time that it comes by, and puts inlined
// functions into the stacks.
class Namer final : public Sink {
 public:
  Namer(SiteTable& sites, Sink& next) : sites_(sites), next_(next) {}

  void on_record(const Record& record) override { next_.on_record(record); }
  void on_end() override { next_.on_end(); }

  void on_sample(Sample& sample) override {
    stack_.clear();
    for (const StackEntry& entry : sample.stack) {
      Site& site = sites_.of(*entry.frame);
      if (site.pending != nullptr) sites_.apply(site, site.pending->name(*site.frame));
      site.hits += sample.count.value_or(1);
      for (const Frame* inlined : site.inlined) stack_.push_back({entry.ip, inlined});
      stack_.push_back(entry);
    }
    sample.stack = stack_;
    next_.on_sample(sample);
  }

 private:
  SiteTable& sites_;
  Sink& next_;
  std::vector<StackEntry> stack_;
};

}  // namespace perfpipe::symbolize
