#pragma once

#include <algorithm>

#include "base/hash.h"
#include "code/objects/finder.h"

namespace perfpipe::datatype {

// This searches once for each object of one recording.
class FoundFiles {
 public:
  FoundFiles(objects::Finder& finder, const Origin& origin) : finder_(finder), origin_(origin) {}

  // The reference lasts until the next call. Its binary is the one to give to ask_unchanged.
  objects::Found& find(const ObjectId& object, FileOffset offset, std::optional<u64> mapped_at) {
    // An archive holds several libraries, each at its own offsets.
    std::vector<objects::Found>& known = by_key_[object.key()];
    for (objects::Found& found : known) {
      if (found.binary == nullptr || !found.binary->file().is_member() ||
          found.binary->file().holds(offset))
        return found;
    }
    const objects::Found found = finder_.find(object, origin_, mapped_at, -1, offset);
    const auto same = std::ranges::find(known, found.binary, &objects::Found::binary);
    return same != known.end() ? *same : known.emplace_back(found);
  }

 private:
  objects::Finder& finder_;
  const Origin& origin_;
  StringMap<std::vector<objects::Found>> by_key_;
};

}  // namespace perfpipe::datatype
