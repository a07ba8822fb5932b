#include "symbolize/locator.h"

#include "base/error.h"

namespace perfpipe::symbolize {

Locator::Locator(const Settings& settings, SiteTable& sites, Tally& tally, const Log& log,
                 Sink& next)
    : sites_(sites),
      tally_(tally),
      next_(next),
      finder_(settings.paths, log),
      user_(settings, origin_, build_ids_, finder_, sites, log),
      kernel_(settings, origin_, build_ids_, finder_, sites, log),
      processes_([this](i32 pid) { user_.forget(pid); }),
      builder_(kernel_, sites, tally, log) {
  // A mistake in these is the user's to hear of now, not a reason for unnamed frames later.
  if (!settings.kallsyms.empty() && !open_regular_file(settings.kallsyms)) {
    throw_errno("cannot read {}", settings.kallsyms);
  }
  if (!settings.vmlinux.empty()) finder_.open(settings.vmlinux);
}

void Locator::on_record(const Record& record) {
  next_.on_record(record);
  if (record.type == "header") adopted_.clear();
  origin_.note(record);
  build_ids_.note(record);
  processes_.note(record);
  user_.note(record);
  kernel_.note(record);
  builder_.note(record);
  tally_.lost.note(record);
}

void Locator::on_sample(Sample& sample) {
  process::Process& process = processes_.process(sample.pid);
  if (!sample.comm) sample.comm = process::Table::thread(process, sample.tid).comm;
  tally_.samples += sample.count.value_or(1);
  if (sample.stack.empty()) {
    builder_.build(sample, user_.view(process, sample.time));
  } else {
    adopt_stack(sample, process);
  }
  sample.callchain.reset();
  sample.user_stack.reset();
  if (!sample.addr) sample.regs.clear();
  next_.on_sample(sample);
}

// The sample has been through psym before. Its unnamed frames get another chance.
void Locator::adopt_stack(Sample& sample, const process::Process& process) {
  stack_.clear();
  for (const StackEntry& entry : sample.stack) {
    stack_.push_back({entry.ip, adopt(entry, sample, process).frame});
  }
  sample.stack = stack_;
  if (sample.truncated) tally_.cut[static_cast<size_t>(Cut::kEarlier)] += sample.count.value_or(1);
}

const Site& Locator::adopt(const StackEntry& entry, const Sample& sample,
                           const process::Process& process) {
  const Frame& frame = *entry.frame;
  const bool can_retry = frame.sym.empty() && frame.dso_off;
  if (can_retry && frame.jit) {
    return user_.jit().site_at(process, frame.object, {entry.ip, frame.interrupted}, sample.time);
  }
  if (frame.id >= adopted_.size()) adopted_.resize(frame.id + 1);
  const Site*& site = adopted_[frame.id];
  if (site != nullptr) return *site;

  SymbolSource* source = nullptr;
  if (can_retry && frame.kernel) source = &kernel_.symbols();
  if (can_retry && !frame.kernel) source = &user_.image_of(frame.object, sample.time, sample.pid);
  site = &sites_.add(frame, source);
  return *site;
}

}  // namespace perfpipe::symbolize
