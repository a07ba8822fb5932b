#include "process/address_space.h"

namespace perfpipe::process {

bool AddressSpace::map(const Region& region) {
  if (region.start >= region.end) return false;
  const bool replaced = unmap(region.start, region.end);
  by_end_.emplace(region.end, region);
  return replaced;
}

bool AddressSpace::unmap(Address start, Address end) {
  bool removed = false;
  auto next = by_end_.upper_bound(start);
  while (start < end && next != by_end_.end() && next->second.start < end) {
    removed = true;
    Region& old = next->second;
    if (old.start < start) {
      Region left = old;
      left.end = start;
      by_end_.emplace_hint(next, start, left);
    }
    if (old.end > end) {
      old.pgoff += end - old.start;
      old.start = end;
    } else {
      next = by_end_.erase(next);
    }
  }
  return removed;
}

const Region* AddressSpace::next(Address address) const {
  const auto found = by_end_.upper_bound(address);
  return found != by_end_.end() ? &found->second : nullptr;
}

const Region* AddressSpace::find(Address address) const {
  const auto next = by_end_.upper_bound(address);
  return next != by_end_.end() && next->second.start <= address ? &next->second : nullptr;
}

}  // namespace perfpipe::process
