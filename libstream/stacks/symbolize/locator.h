#pragma once

#include "event/sink.h"
#include "stacks/symbolize/recording.h"
#include "stacks/symbolize/stack_builder.h"

namespace perfpipe::symbolize {

// The first stage of psym. It follows the recording's processes, and gives each sample its `comm`
// and a stack of physical frames, most of them yet to be named.
class Locator final : public Sink {
 public:
  Locator(Machine& recording, Tally& tally, const Log& log, Sink& next);

  void on_begin(const Recording& r) override {
    next_.on_begin(r);
    current_ = &r;
  }
  void on_record(const Record& record) override;
  void on_sample(Sample& sample) override;
  void on_pause() override { next_.on_pause(); }
  void on_end() override {
    tally_.lost += current_->lost_samples();
    next_.on_end();
  }

  // What on_sample does before it passes the sample on.
  void locate(Sample& sample);
  // Whether an address in this process can change its meaning with no record to say so.
  bool needs_times(i32 pid) const { return recording_.user.jit().has_jitdump(pid); }

 private:
  void adopt_stack(Sample& sample, const process::Process& process);
  const Site& adopt(const StackEntry& entry, const Sample& sample, const process::Process& process);

  Machine& recording_;
  const Recording* current_ = nullptr;
  Tally& tally_;
  Sink& next_;
  StackBuilder builder_;

  std::vector<const Site*> adopted_;  // by the input's Frame::id
  std::vector<StackEntry> stack_;
};

}  // namespace perfpipe::symbolize
