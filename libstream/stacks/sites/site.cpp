#include "stacks/sites/site.h"

namespace perfpipe::sites {

const ObjectId& SiteTable::keep(const ObjectId& object) {
  std::unique_ptr<const ObjectId>& kept = objects_[object.key()];
  if (!kept) kept = std::make_unique<const ObjectId>(object);
  return *kept;
}

}  // namespace perfpipe::sites
