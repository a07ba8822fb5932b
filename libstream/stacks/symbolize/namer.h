#pragma once

#include <vector>

#include "event/sink.h"
#include "stacks/symbolize/kernel_code.h"

namespace perfpipe::symbolize {

// The last stage of psym. It names each site the first time that it comes by, and puts inlined
// functions into the stacks.
class Namer final : public Sink {
 public:
  Namer(SiteTable& sites, KernelCode& kernel, Sink& next)
      : sites_(sites), kernel_(kernel), next_(next) {}

  void on_begin(const Recording& r) override { next_.on_begin(r); }
  void on_record(const Record& record) override { next_.on_record(record); }
  void on_sample(Sample& sample) override;
  void on_end() override { next_.on_end(); }

 private:
  SiteTable& sites_;
  KernelCode& kernel_;
  Sink& next_;
  std::vector<StackEntry> stack_;
};

}  // namespace perfpipe::symbolize
