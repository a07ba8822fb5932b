#pragma once

#include <memory>

#include "code/objects/build_id_table.h"
#include "process/table.h"
#include "stacks/sites/library.h"
#include "stacks/track/image.h"
#include "stacks/track/jit_space.h"

namespace perfpipe::track {

// What an address turned out to be.
struct Place {
  SiteId site;
  bool is_stable;  // it stays so as long as the layout does, unlike generated or unmapped code
};

// From the run-time addresses of processes to sites.
class UserSpace {
 public:
  // What has been found out about one process image.
  struct Space {
    u64 layout = 0;
    u64 version = 0;  // from 1; no two layouts of any processes share one
    bool has_run = false;
    HashMap<Address, Image*> images;  // by the start of their region
  };

  UserSpace(const Origin& origin, const objects::BuildIdTable& build_ids, sites::Library& library,
            sites::SiteTable& sites);

  JitSpace& generated() { return generated_; }
  void forget(i32 pid);

  // The reference lasts until the next call.
  Space& space_of(const process::Process& process);
  Place place_of(const process::Process& process, Space& space, unwind::CodeAddress address,
                 std::optional<u64> time);
  Image& image_of(const ObjectId& object, std::optional<u64> mapped_at, i32 pid, FileOffset offset);

 private:
  const Origin& origin_;
  const objects::BuildIdTable& build_ids_;
  sites::Library& library_;
  sites::SiteTable& sites_;
  std::array<SiteId, 2> unmapped_;  // by whether it was interrupted
  std::array<SiteId, 2> in_doubt_;  // likewise
  HashMap<i32, Space> spaces_;
  u64 version_count_ = 0;
  StringMap<std::unique_ptr<Image>> images_;
  JitSpace generated_;
};

// The two sites, returned to and interrupted, of all addresses that are unnamed for this reason.
std::array<SiteId, 2> add_unnamed_sites(sites::SiteTable& sites, std::string_view why);

}  // namespace perfpipe::track
