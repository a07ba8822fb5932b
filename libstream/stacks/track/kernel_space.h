#pragma once

#include "code/objects/build_id_table.h"
#include "process/address_space.h"
#include "stacks/sites/kernel_symbols.h"
#include "stacks/track/image.h"

namespace perfpipe::track {

// From kernel addresses to sites: in the kernel itself, a module or a BPF program.
class KernelSpace {
 public:
  // The BPF programs and their like at one moment. Each object's path is a symbol's name.
  struct Programs {
    std::shared_ptr<process::AddressSpace> space = std::make_shared<process::AddressSpace>();
    u64 layout = 0;
  };

  KernelSpace(const Origin& origin, const objects::BuildIdTable& build_ids, sites::Library& library,
              sites::SiteTable& sites)
      : origin_(origin), build_ids_(build_ids), library_(library), sites_(sites) {}

  void note(const Mapping& mapping);
  void note(const Ksymbol& ksymbol);
  // Grows whenever an address may have come to mean something else.
  u64 layout() const { return programs().layout; }
  const Programs& programs() const { return pinned_ != nullptr ? *pinned_ : latest_; }
  // Until this is called with null, addresses are of that moment rather than the latest.
  void pin(const Programs* programs) { pinned_ = programs; }

  SiteId site_at(unwind::CodeAddress address);
  // Starts loading on first use, by when the recording has said which kernel it is.
  sites::KernelSymbols& symbols();

 private:
  const Origin& origin_;
  const objects::BuildIdTable& build_ids_;
  sites::Library& library_;
  sites::SiteTable& sites_;

  sites::KernelAnchor anchor_;
  sites::KernelSymbols* symbols_ = nullptr;
  process::AddressSpace modules_;
  Programs latest_;
  const Programs* pinned_ = nullptr;
  HashMap<const ObjectId*, std::unique_ptr<Image>> images_;  // the kernel's own is under null
};

}  // namespace perfpipe::track
