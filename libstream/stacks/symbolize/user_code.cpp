#include "stacks/symbolize/user_code.h"

#include <fmt/format.h>

#include "stacks/symbolize/why.h"

namespace perfpipe::symbolize {
namespace {

// A 64-bit kernel has a second vDSO for 32-bit processes, and recordings list only the first.
bool is_other_vdso(const process::Region& region, const Origin& origin) {
  return region.object->is_vdso() && region.start >> 32 == 0 && origin.arch.ends_with("64");
}

}  // namespace

UserCode::UserCode(const Settings& settings, const Origin& origin, const BuildIdTable& build_ids,
                   objects::Finder& finder, SiteTable& sites, const Log& log)
    : settings_(settings),
      origin_(origin),
      build_ids_(build_ids),
      finder_(finder),
      sites_(sites),
      jit_(settings, origin, sites, log),
      unmapped_{{&sites.add_unnamed(why::kNoMap, false), &sites.add_unnamed(why::kNoMap, true)}} {}

void UserCode::forget(i32 pid) {
  caches_.erase(pid);
  jit_.forget(pid);
}

UserCode::View UserCode::view(const process::Process& process, std::optional<u64> time) {
  Cache& cache = caches_[process.pid];
  if (cache.number == 0 || cache.layout != process.layout) {
    cache = {process.layout, ++cache_count_, cache.has_run, {}, {}};
  }
  return {*this, process, cache, time};
}

Image& UserCode::image_of(const ObjectId& object, std::optional<u64> mapped_at, i32 pid) {
  const ObjectId id = build_ids_.completed(object, mapped_at);
  const objects::Found found = finder_.find(id, origin_, mapped_at, pid);
  // One id can lead to two binaries: a file without a build id may have been rewritten.
  std::unique_ptr<Image>& image = images_[fmt::format(
      "{} {} {} {}", fmt::ptr(found.binary), name_of(found.refusal), found.verified, id.key())];
  if (!image) image = std::make_unique<Image>(id, found, settings_.style, sites_);
  return *image;
}

Site& UserCode::look_up(const View& view, unwind::CodeAddress address, Recent& recent, u64 tag) {
  const auto& sites = view.cache_.sites[address.interrupted];
  const auto known = sites.find(address.ip);
  if (known == sites.end()) return find_site(view, address);
  recent = {address.ip, tag, known->second};
  return *known->second;
}

Site& UserCode::find_site(const View& view, unwind::CodeAddress address) {
  const process::Region* region = view.process_.space->find(address.lookup_address());
  if (region == nullptr) return *unmapped_[address.interrupted];
  view.cache_.has_run = true;
  const ObjectId& object = *region->object;
  Image*& image = view.cache_.images[region->start];
  if (image == nullptr) {
    if (object.is_anonymous()) return jit_.site_at(view.process_, object, address, view.time_);
    const ObjectId id = is_other_vdso(*region, origin_) ? ObjectId{"[vdso32]", {}, {}} : object;
    image = &image_of(id, region->mapped_at ? region->mapped_at : view.time_, view.process_.pid);
  }
  Site& site = image->site_at(region->offset_of(address.ip), address.interrupted);
  view.cache_.sites[address.interrupted].emplace(address.ip, &site);
  return site;
}

}  // namespace perfpipe::symbolize
