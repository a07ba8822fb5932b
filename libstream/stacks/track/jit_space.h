#pragma once

#include <memory>

#include "code/jit/listings.h"
#include "stacks/sites/library.h"
#include "stacks/track/image.h"
#include "stacks/unwind/unwinder.h"

namespace perfpipe::track {

// From the addresses of generated code to sites.
class JitSpace {
 public:
  JitSpace(const Origin& origin, sites::Library& library, sites::SiteTable& sites)
      : sites_(sites), listings_(library.settings().paths, origin, library.log()) {}

  void note(const Mapping& mapping) { listings_.note(mapping); }
  void forget(i32 pid);

  SiteId site_at(const process::Process& process, const ObjectId& memory,
                 unwind::CodeAddress address, std::optional<u64> time);

 private:
  sites::SiteTable& sites_;
  jit::Listings listings_;
  // By pid, and then by function or by the reason that there is none.
  HashMap<i32, HashMap<const void*, std::unique_ptr<Image>>> generated_;
};

}  // namespace perfpipe::track
