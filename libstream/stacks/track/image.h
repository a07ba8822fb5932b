#pragma once

#include <array>

#include "stacks/sites/site.h"

namespace perfpipe::track {

// One object's sites, by offset. All processes that map the object share them.
class Image {
 public:
  // Each site is `model` with an offset.
  Image(sites::SiteTable& sites, const sites::Site& model) : sites_(sites), model_(model) {}

  sites::SymbolSource* symbols() const { return model_.symbols; }
  bool has_binary() const { return model_.rules != nullptr; }

  SiteId site_at(FileOffset offset, bool interrupted) {
    auto& known = by_offset_[interrupted ? 1 : 0];
    if (const auto found = known.find(offset); found != known.end()) return found->second;
    sites::Site site = model_;
    site.frame.dso_off = offset;
    site.frame.interrupted = interrupted;
    return known[offset] = sites_.add(site);
  }

 private:
  sites::SiteTable& sites_;
  sites::Site model_;
  std::array<HashMap<FileOffset, SiteId>, 2> by_offset_;
};

}  // namespace perfpipe::track
