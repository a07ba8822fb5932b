#include "stacks/track/user_space.h"

#include <fmt/format.h>

#include "stacks/sites/why.h"

namespace perfpipe::track {
namespace {

// A 64-bit kernel has a second vDSO for 32-bit processes, and recordings list only the first.
bool is_other_vdso(const process::Region& region, const Origin& origin) {
  return region.object->is_vdso() && region.start >> 32 == 0 && origin.arch.ends_with("64");
}

}  // namespace

std::array<SiteId, 2> add_unnamed_sites(sites::SiteTable& sites, std::string_view why) {
  sites::Site site;
  site.frame.why = why;
  const SiteId returned_to = sites.add(site);
  site.frame.interrupted = true;
  return {returned_to, sites.add(site)};
}

UserSpace::UserSpace(const Origin& origin, const objects::BuildIdTable& build_ids,
                     sites::Library& library, sites::SiteTable& sites)
    : origin_(origin),
      build_ids_(build_ids),
      library_(library),
      sites_(sites),
      unmapped_(add_unnamed_sites(sites, sites::why::kNoMap)),
      in_doubt_(add_unnamed_sites(sites, sites::why::kMapsLost)),
      generated_(origin, library, sites) {}

void UserSpace::forget(i32 pid) { spaces_.erase(pid); }

UserSpace::Space& UserSpace::space_of(const process::Process& process) {
  Space& space = spaces_[process.pid];
  if (space.version == 0 || space.layout != process.layout) {
    space = {process.layout, ++version_count_, space.has_run, {}};
  }
  return space;
}

Place UserSpace::place_of(const process::Process& process, Space& space,
                          unwind::CodeAddress address, std::optional<u64> time) {
  if (process.has_lost_maps) return {in_doubt_[address.interrupted ? 1 : 0], false};
  const process::Region* region = process.space->find(address.lookup_address());
  if (region == nullptr) return {unmapped_[address.interrupted ? 1 : 0], false};
  space.has_run = true;
  const ObjectId& object = *region->object;
  Image*& image = space.images[region->start];
  if (image == nullptr) {
    if (object.is_anonymous()) return {generated_.site_at(process, object, address, time), false};
    const ObjectId id = is_other_vdso(*region, origin_) ? ObjectId{"[vdso32]", {}, {}} : object;
    image = &image_of(id, region->mapped_at ? region->mapped_at : time, process.pid,
                      FileOffset{region->pgoff});
  }
  const bool may_be_listed =
      !image->has_binary() && generated_.may_have_generated(process.pid, address.lookup_address());
  if (const auto site =
          may_be_listed ? generated_.listed_site_at(process, address, time) : std::nullopt) {
    return {*site, false};
  }
  return {image->site_at(region->offset_of(address.ip), address.interrupted), !may_be_listed};
}

Image& UserSpace::image_of(const ObjectId& object, std::optional<u64> mapped_at, i32 pid,
                           FileOffset offset) {
  const ObjectId id = build_ids_.completed(object, mapped_at);
  const objects::Found found = library_.finder().find(id, origin_, mapped_at, pid, offset);
  // One id can lead to two binaries: a file without a build id may have been rewritten.
  std::unique_ptr<Image>& image = images_[fmt::format(
      "{} {} {} {}", fmt::ptr(found.binary), name_of(found.refusal), found.verified, id.key())];
  if (!image) {
    sites::Site model;
    model.frame.object = &sites_.keep(id);
    model.symbols = &sites_.make_source<sites::BinarySymbols>(library_.finder(), found,
                                                              library_.settings().style);
    if (found.binary != nullptr) model.rules = &library_.rules_of(*found.binary);
    image = std::make_unique<Image>(sites_, model);
  }
  return *image;
}

}  // namespace perfpipe::track
