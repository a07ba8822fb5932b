#pragma once

#include "event/sample.h"
#include "stacks/track/kernel_space.h"
#include "stacks/track/user_space.h"

namespace perfpipe::track {

// The recorded machine as of the latest record: its tasks, and the code at their addresses.
class Machine {
 public:
  // One process at the moment of one sample.
  class View {
   public:
    Place place_of(unwind::CodeAddress address) const {
      return user_->place_of(*process_, *space_, address, time_);
    }
    // Stable places hold for every view with the same version.
    u64 version() const { return space_->version; }
    // From an exec to the new program's first instruction, the user registers are the old one's.
    bool may_be_in_exec() const { return process_->has_execed && !space_->has_run; }

   private:
    friend Machine;
    UserSpace* user_ = nullptr;
    const process::Process* process_ = nullptr;
    UserSpace::Space* space_ = nullptr;
    std::optional<u64> time_;
  };

  // All that changes with time and that one process's samples depend on, kept for later.
  struct Moment {
    process::Process process;  // without its threads
    UserSpace::Space space;
    std::shared_ptr<jit::Life> life;
    KernelSpace::Programs programs;
  };

  Machine(const Recording& recording, sites::Library& library, sites::SiteTable& sites);

  void note(const Record& record);

  // These last until the next call of either, or the next record.
  std::string_view comm_of(const Sample& sample);
  View view_of(const Sample& sample);

  // Samples share a moment until something changes.
  std::shared_ptr<Moment> moment_of(i32 pid);
  // Until this is called with null, each sample is taken to be of that moment.
  void pin(Moment* moment);

  JitSpace& generated() { return user_.generated(); }
  KernelSpace& kernel() { return kernel_; }
  SiteId guest_site(bool interrupted) const { return guest_[interrupted ? 1 : 0]; }
  // For a frame that has been through psym before. If it has no name, it gets another chance.
  SiteId adopt(const StackEntry& entry, const Sample& sample);

 private:
  const process::Process& process_of(const Sample& sample);
  SiteId with_gap(SiteId id);

  sites::SiteTable& sites_;
  objects::BuildIdTable build_ids_;
  KernelSpace kernel_;
  UserSpace user_;
  process::Table processes_;
  HashMap<i32, std::weak_ptr<Moment>> moments_;
  HashMap<SiteId, SiteId> with_gaps_;
  Moment* pinned_ = nullptr;
  std::array<SiteId, 2> guest_;
  std::vector<std::optional<SiteId>> adopted_;  // by the input's Frame::id
};

}  // namespace perfpipe::track
