#pragma once

#include <map>
#include <vector>

#include "stacks/sites/site.h"

namespace perfpipe::symbolize {

// Which function each site is in, and where those functions call each other.
class DirectCalls {
 public:
  explicit DirectCalls(const sites::SiteTable& sites) : sites_(sites) {}

  bool are_in_one_function(SiteId a, SiteId b);
  // The return addresses of the calls from the one site's function to the other's, in order.
  const std::vector<FileOffset>& between(SiteId caller, SiteId callee);

 private:
  std::optional<FileOffset> function_of(SiteId site);

  const sites::SiteTable& sites_;
  HashMap<SiteId, std::optional<FileOffset>> functions_;
  std::map<std::pair<SiteId, FileOffset>, std::vector<FileOffset>> calls_;
};

}  // namespace perfpipe::symbolize
