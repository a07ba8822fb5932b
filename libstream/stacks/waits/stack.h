#pragma once

#include <span>
#include <vector>

#include "event/sample.h"
#include "stacks/sites/site.h"

namespace perfpipe::waits {

// A sample's stack, kept for later. An empty one is not known.
struct Stack {
  std::vector<SiteEntry> sites;  // innermost first
  CpuMode mode = CpuMode::kUnknown;
  bool truncated = false;
  bool is_from_switch = false;  // The kernel took it as the thread left its CPU.

  static Stack of(const Sample& sample) {
    return {{sample.sites.begin(), sample.sites.end()}, sample.mode, sample.truncated};
  }
  bool is_known() const { return !sites.empty(); }
  bool has_sites_of(const Stack& other) const;
};

// What the kernel did when it was sampled has no bearing on any other moment. A thread of the
// kernel has nothing else to show.
Stack user_part(const Stack& stack, const sites::SiteTable& table);

// This counts the outermost frames that are in the same calls.
size_t shared_depth(std::span<const SiteEntry> one, std::span<const SiteEntry> other,
                    const sites::SiteTable& table);

}  // namespace perfpipe::waits
