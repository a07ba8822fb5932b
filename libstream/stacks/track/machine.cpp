#include "stacks/track/machine.h"

#include "stacks/sites/why.h"

namespace perfpipe::track {

Machine::Machine(const Recording& recording, sites::Library& library, sites::SiteTable& sites)
    : sites_(sites),
      build_ids_(recording),
      kernel_(recording.origin(), build_ids_, library, sites),
      user_(recording.origin(), build_ids_, library, sites),
      processes_([this](i32 pid) { user_.forget(pid); }),
      guest_(add_unnamed_sites(sites, sites::why::kGuest)) {}

void Machine::note(const Record& record) {
  processes_.note(record);
  if (const auto* list = record.as<BuildIdList>()) build_ids_.note(*list);
  if (const auto* ksymbol = record.as<Ksymbol>()) kernel_.note(*ksymbol);
  if (const auto* mapping = record.as<Mapping>()) {
    const bool is_kernel = mapping->mode == CpuMode::kKernel && mapping->pid <= 0;
    if (is_kernel) build_ids_.note_module(mapping->object);
    is_kernel ? kernel_.note(*mapping) : user_.generated().note(*mapping);
  }
}

std::string_view Machine::comm_of(const Sample& sample) {
  return process::Table::thread(processes_.process(sample.pid), sample.tid).comm;
}

Machine::View Machine::view_of(const Sample& sample) {
  View view;
  view.user_ = &user_;
  view.process_ = &processes_.process(sample.pid);
  view.space_ = &user_.space_of(*view.process_);
  view.time_ = sample.time;
  return view;
}

SiteId Machine::adopt(const StackEntry& entry, const Sample& sample) {
  const Frame& frame = *entry.frame;
  const bool can_retry = frame.sym.empty() && frame.dso_off;
  if (can_retry && frame.jit) {
    return user_.generated().site_at(processes_.process(sample.pid), *frame.object,
                                     {entry.ip, frame.interrupted}, sample.time);
  }
  if (frame.id >= adopted_.size()) adopted_.resize(frame.id + 1);
  std::optional<SiteId>& known = adopted_[frame.id];
  if (known) return *known;

  sites::Site site{frame};
  if (can_retry && frame.kernel) {
    site.symbols = &kernel_.symbols();
  } else if (can_retry) {
    site.symbols = user_.image_of(*frame.object, sample.time, sample.pid, *frame.dso_off).symbols();
  }
  return known.emplace(sites_.add(site));
}

}  // namespace perfpipe::track
