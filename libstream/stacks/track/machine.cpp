#include "stacks/track/machine.h"

#include "stacks/sites/why.h"

namespace perfpipe::track {

Machine::Machine(const Recording& recording, sites::Library& library, sites::SiteTable& sites)
    : sites_(sites),
      build_ids_(recording),
      kernel_(recording.origin(), build_ids_, library, sites),
      user_(recording.origin(), build_ids_, library, sites),
      processes_([this](i32 pid) {
        user_.forget(pid);
        moments_.erase(pid);
      }),
      guest_(add_unnamed_sites(sites, sites::why::kGuest)) {}

void Machine::note(const Record& record) {
  processes_.note(record);
  user_.generated().note(record, processes_);
  if (const auto* list = record.as<BuildIdList>()) build_ids_.note(*list);
  if (const auto* ksymbol = record.as<Ksymbol>()) kernel_.note(*ksymbol);
  const auto* mapping = record.as<Mapping>();
  if (mapping && mapping->mode == CpuMode::kKernel && mapping->pid <= 0) {
    build_ids_.note_module(mapping->object);
    kernel_.note(*mapping);
  }
}

std::string_view Machine::comm_of(const Sample& sample) {
  return process::Table::thread(processes_.process(sample.pid), sample.tid).comm;
}

Machine::View Machine::view_of(const Sample& sample) {
  View view;
  view.user_ = &user_;
  view.process_ = &process_of(sample);
  view.space_ = pinned_ != nullptr ? &pinned_->space : &user_.space_of(*view.process_);
  view.time_ = sample.time;
  return view;
}

const process::Process& Machine::process_of(const Sample& sample) {
  return pinned_ != nullptr ? pinned_->process : processes_.process(sample.pid);
}

std::shared_ptr<Machine::Moment> Machine::moment_of(i32 pid) {
  const process::Process& process = processes_.process(pid);
  const std::shared_ptr<jit::Life>& life = generated().life_of(pid);
  std::shared_ptr<Moment> moment = moments_[pid].lock();
  // An address space that a moment shares is copied before it is changed.
  if (moment && moment->process.space == process.space &&
      moment->process.layout == process.layout && moment->life == life &&
      moment->programs.layout == kernel_.layout()) {
    return moment;
  }
  moment = std::make_shared<Moment>(Moment{{pid,
                                            process.space,
                                            process.layout,
                                            process.started_at,
                                            process.has_execed,
                                            process.has_lost_maps,
                                            {}},
                                           user_.space_of(process),
                                           life,
                                           kernel_.programs()});
  moments_[pid] = moment;
  return moment;
}

void Machine::pin(Moment* moment) {
  pinned_ = moment;
  kernel_.pin(moment != nullptr ? &moment->programs : nullptr);
  generated().pin(moment != nullptr ? moment->life.get() : nullptr);
}

SiteId Machine::with_gap(SiteId id) {
  const auto [entry, is_new] = with_gaps_.try_emplace(id);
  if (is_new) {
    sites::Site site = sites_[id];
    site.frame.gap = true;
    entry->second = sites_.add(site);
  }
  return entry->second;
}

SiteId Machine::adopt(const StackEntry& entry, const Sample& sample) {
  const Frame& frame = *entry.frame;
  const bool can_retry = frame.sym.empty() && frame.dso_off;
  if (can_retry && frame.jit) {
    const SiteId site = generated().site_at(process_of(sample), *frame.object,
                                            {entry.ip, frame.interrupted}, sample.time);
    return frame.gap ? with_gap(site) : site;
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
