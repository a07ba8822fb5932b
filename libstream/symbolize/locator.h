#pragma once

#include "event/sink.h"
#include "process/table.h"
#include "symbolize/stack_builder.h"

namespace perfpipe::symbolize {

// The first stage of psym. It follows the recording's processes, and gives each sample its `comm`
// and a stack of physical frames, most of them yet to be named.
class Locator final : public Sink {
 public:
  Locator(const Settings& settings, SiteTable& sites, Tally& tally, const Log& log, Sink& next);

  void on_record(const Record& record) override;
  void on_sample(Sample& sample) override;
  void on_end() override { next_.on_end(); }

 private:
  void adopt_stack(Sample& sample, const process::Process& process);
  const Site& adopt(const StackEntry& entry, const Sample& sample, const process::Process& process);

  SiteTable& sites_;
  Tally& tally_;
  Sink& next_;
  Origin origin_;
  BuildIdTable build_ids_{origin_};
  objects::Finder finder_;
  UserCode user_;
  KernelCode kernel_;
  process::Table processes_;
  StackBuilder builder_;

  std::vector<const Site*> adopted_;  // by the input's Frame::id
  std::vector<StackEntry> stack_;
};

}  // namespace perfpipe::symbolize
