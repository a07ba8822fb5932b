#include "stacks/symbolize/locator.h"

namespace perfpipe::symbolize {

Locator::Locator(Machine& recording, Tally& tally, const Log& log, Sink& next)
    : recording_(recording),
      tally_(tally),
      next_(next),
      builder_(recording.kernel, recording.sites, tally, log) {}

void Locator::on_record(const Record& record) {
  next_.on_record(record);
  if (record.is<Header>()) adopted_.clear();
  recording_.origin = current_->origin();
  recording_.note(record);
  builder_.note(record);
}

void Locator::on_sample(Sample& sample) {
  locate(sample);
  next_.on_sample(sample);
}

void Locator::locate(Sample& sample) {
  process::Process& process = recording_.processes.process(sample.pid);
  if (!sample.comm) sample.comm = process::Table::thread(process, sample.tid).comm;
  tally_.samples += sample.count.value_or(1);
  if (sample.stack.empty()) {
    builder_.build(sample, recording_.user.view(process, sample.time));
  } else {
    adopt_stack(sample, process);
  }
  sample.callchain.reset();
  sample.user_stack.reset();
  if (!sample.addr) sample.regs.clear();
}

// The sample has been through psym before. Its unnamed frames get another chance.
void Locator::adopt_stack(Sample& sample, const process::Process& process) {
  stack_.clear();
  for (const StackEntry& entry : sample.stack) {
    stack_.push_back({entry.ip, &adopt(entry, sample, process)});
  }
  sample.stack = stack_;
  if (sample.truncated) tally_.cut[static_cast<size_t>(Cut::kEarlier)] += sample.count.value_or(1);
}

const Site& Locator::adopt(const StackEntry& entry, const Sample& sample,
                           const process::Process& process) {
  const Frame& frame = *entry.frame;
  const bool can_retry = frame.sym.empty() && frame.dso_off;
  if (can_retry && frame.jit) {
    return recording_.user.jit().site_at(process, *frame.object, {entry.ip, frame.interrupted},
                                         sample.time);
  }
  if (frame.id >= adopted_.size()) adopted_.resize(frame.id + 1);
  const Site*& site = adopted_[frame.id];
  if (site != nullptr) return *site;

  SymbolSource* source = nullptr;
  if (can_retry && frame.kernel) source = &recording_.kernel.symbols();
  if (can_retry && !frame.kernel)
    source = &recording_.user.image_of(*frame.object, sample.time, sample.pid);
  site = &recording_.sites.add(frame, source);
  return *site;
}

}  // namespace perfpipe::symbolize
