#pragma once

#include <map>
#include <memory>
#include <optional>

#include "event/object_id.h"

namespace perfpipe::process {

// Part of an object, as it is mapped.
struct Region {
  Address start = 0;
  Address end = 0;
  u64 pgoff = 0;
  const ObjectId* object = nullptr;
  std::optional<u64> mapped_at;
  std::shared_ptr<const ObjectId> owner{};  // of `object`, unless that outlives every region

  FileOffset offset_of(Address address) const { return FileOffset{address - start + pgoff}; }
};

// Regions that never overlap.
class AddressSpace {
 public:
  // Replaces whatever the region overlaps, as mmap does. Returns whether there was any.
  bool map(const Region& region);
  bool unmap(Address start, Address end);

  const Region* find(Address address) const;
  // The first region that ends above `address`, or null.
  const Region* next(Address address) const;
  const std::map<Address, Region>& by_end() const { return by_end_; }

 private:
  std::map<Address, Region> by_end_;
};

}  // namespace perfpipe::process
