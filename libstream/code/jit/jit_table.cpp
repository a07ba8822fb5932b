#include "code/jit/jit_table.h"

#include <algorithm>

namespace perfpipe::jit {
namespace {

using runtimes::Writing;

// User addresses end below this, so they can be doubled.
constexpr Address kAddressLimit = u64{1} << 62;

u64 key_of_block(Address start, u64 size) { return 2 * start + size; }

bool is_same_code(const Function& a, const Function& b) {
  return a.start == b.start && a.size == b.size && a.name == b.name;
}

}  // namespace

Function& JitTable::add(Function function) {
  const auto index = static_cast<u32>(functions_.size());
  Function& added = functions_.emplace_back(std::move(function));
  if (added.name.empty() || added.start >= kAddressLimit) return added;
  const Address end = added.start + std::min(added.size, kAddressLimit - added.start);
  for (Address at = added.start; at < end;) {
    const u64 size = u64{1} << std::countr_zero(at | std::bit_floor(end - at));
    block_sizes_ |= size;
    Versions& versions = blocks_[key_of_block(at, size)];
    at += size;
    // Dropping repeats keeps short the search for a function with another name.
    const Function* last = versions.empty() ? nullptr : &functions_[versions.back()];
    if (last != nullptr && last->listed_by == added.listed_by && last->name == added.name) {
      versions.pop_back();
    }
    const auto is_earlier = [this](u32 a, u32 b) { return precedes(a, b); };
    versions.insert(std::upper_bound(versions.begin(), versions.end(), index, is_earlier), index);
  }
  return added;
}

bool JitTable::precedes(u32 first, u32 second) const {
  return std::pair(functions_[first].listed_by, first) <
         std::pair(functions_[second].listed_by, second);
}

JitTable::Neighbours JitTable::neighbours_of(Address address, std::optional<u64> time,
                                             bool is_prompt) const {
  const auto was_listed = [&](u32 index) { return time && functions_[index].listed_by <= *time; };
  Neighbours found;
  for (u64 sizes = address < kAddressLimit ? block_sizes_ : 0; sizes != 0; sizes &= sizes - 1) {
    const u64 size = sizes & -sizes;
    const auto block = blocks_.find(key_of_block(address & -size, size));
    if (block == blocks_.end()) continue;
    const Versions& versions = block->second;
    auto next = std::partition_point(versions.begin(), versions.end(), was_listed);
    if (next != versions.begin() && (!found.before || precedes(*found.before, next[-1]))) {
      found.before = next[-1];
    }
    if (next != versions.end() && (!found.after || precedes(*next, *found.after))) {
      found.after = *next;
    }
    for (; next != versions.end() && !found.has_rival; ++next) {
      const Function& later = functions_[*next];
      if (time && is_prompt && later.listed_after > *time) break;
      if (found.possible == nullptr) found.possible = &later;
      found.has_rival = found.possible->name != later.name;
    }
  }
  return found;
}

JitTable::Match JitTable::find(Address address, std::optional<u64> time, Writing writing,
                               u64 delay) const {
  const Neighbours found = neighbours_of(address, time, writing != Writing::kUnknown);
  const Function* before = found.before ? &functions_[*found.before] : nullptr;
  const Function* after = found.after ? &functions_[*found.after] : nullptr;
  if (writing == Writing::kSnapshot) {
    const bool stayed = before != nullptr && after != nullptr && is_same_code(*before, *after);
    return {after != nullptr ? after : before, false, !stayed};
  }
  if (before != nullptr && before->gone_at <= time) before = nullptr;
  if (found.possible == nullptr) {
    const bool is_late = before == nullptr && after != nullptr && after->listed_by - *time <= delay;
    return {is_late ? after : before};
  }
  if (found.has_rival || (before != nullptr && before->name != found.possible->name)) {
    return {nullptr, true};
  }
  return {before != nullptr ? before : found.possible};
}

}  // namespace perfpipe::jit
