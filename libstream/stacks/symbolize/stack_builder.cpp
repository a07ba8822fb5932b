#include "stacks/symbolize/stack_builder.h"

#include <algorithm>

#include "stacks/symbolize/why.h"

namespace perfpipe::symbolize {
namespace {

// kernel.perf_event_max_stack, unless it was changed. An attr that says nothing gets this.
constexpr u64 kDefaultChainLimit = 127;

Role role_of(Site& site) {
  if (!site.role) {
    site.role = site.image != nullptr ? site.image->role_at(site.lookup_offset) : Role::kUnnamed;
  }
  return *site.role;
}

std::string_view describe(unwind::Ending ending) {
  switch (ending) {
    case unwind::Ending::kRoot: return "the root";
    case unwind::Ending::kCopyEnded: return "the caller is beyond the stack copy";
    case unwind::Ending::kNoWayOn: break;
  }
  return "neither CFI nor a frame pointer leads on";
}

}  // namespace

StackBuilder::StackBuilder(KernelCode& kernel, SiteTable& sites, Tally& tally, const Log& log)
    : kernel_(kernel),
      tally_(tally),
      log_(log),
      guest_{{&sites.add_unnamed(why::kGuest, false), &sites.add_unnamed(why::kGuest, true)}},
      least_chain_limit_(kDefaultChainLimit) {}

void StackBuilder::note(const Record& record) {
  if (record.is<Header>()) chain_limits_.clear();
  if (!record.is<EventAttr>()) return;
  if (const u64 limit = record.as<EventAttr>()->max_stack; limit != 0) {
    chain_limits_[record.as<EventAttr>()->event] = limit;
    least_chain_limit_ = std::min(least_chain_limit_, limit);
  }
}

void StackBuilder::build(Sample& sample, UserCode::View user) {
  stack_.clear();
  count_ = sample.count.value_or(1);
  const Chain chain = add_all_but_user_part(sample);
  const std::optional<Cut> cut = add_user_part(sample, chain, user);
  if (stack_.empty()) {
    const Address ip = sample.ip.value_or(0);
    add(ip, user.site_at({ip, true}));
  }
  if (cut) tally_.cut[static_cast<size_t>(*cut)] += count_;
  sample.truncated = cut.has_value();
  sample.stack = stack_;
}

StackBuilder::Chain StackBuilder::add_all_but_user_part(const Sample& sample) {
  Chain chain;
  CpuMode mode = sample.mode;
  for (auto rest = sample.callchain.value_or(std::span<const u64>()); !rest.empty();) {
    if (rest.front() == kUserDeferredMarker) {  // its frames never came
      chain.lacks_deferred_part = true;
      break;
    }
    if (is_context_marker(rest.front())) {
      mode = mode_after_marker(rest.front());
      rest = rest.subspan(1);
      continue;
    }
    const auto part = rest.first(std::ranges::find_if(rest, is_context_marker) - rest.begin());
    if (mode == CpuMode::kUser || mode == CpuMode::kUnknown) {
      chain.user = part;
    } else {
      add_foreign_part(mode, part);
    }
    chain.length += part.size();
    rest = rest.subspan(part.size());
  }
  const bool ran_user_code = sample.mode == CpuMode::kUser || sample.mode == CpuMode::kUnknown;
  if (stack_.empty() && !ran_user_code && sample.ip)
    add_foreign_part(sample.mode, {&*sample.ip, 1});
  return chain;
}

void StackBuilder::add_foreign_part(CpuMode mode, std::span<const u64> addresses) {
  bool interrupted = true;
  for (const Address ip : addresses) {
    if (ip == 0 && !interrupted) continue;
    add(ip, mode == CpuMode::kKernel ? kernel_.site_at({ip, interrupted}) : *guest_[interrupted]);
    interrupted = false;
  }
}

std::optional<Cut> StackBuilder::add_user_part(const Sample& sample, const Chain& chain,
                                               UserCode::View& user) {
  const bool has_copy = sample.user_stack && !sample.regs.empty();
  const auto* architecture = has_copy ? unwind::Architecture::of(sample.regs.abi) : nullptr;

  if (sample.mode == CpuMode::kKernel && !stack_.empty() && user.may_be_in_exec()) {
    auto ip = architecture ? sample.regs.get(architecture->perf_instruction_pointer) : std::nullopt;
    if (!ip && !chain.user.empty()) ip = chain.user.front();
    if (ip && !user.site_at({*ip, true}).is_mapped) return std::nullopt;
  }
  if (architecture != nullptr) return unwind(*architecture, sample, chain, user);

  follow(chain.user, user);
  if (has_copy) tally_.not_unwound += count_;
  if (has_copy && chain.user.empty()) return Cut::kOtherArchitecture;
  const bool ended_early =
      chain.lacks_deferred_part || (is_at_limit(sample, chain) && !ends_at_root());
  return ended_early ? std::optional(Cut::kChainLimit) : std::nullopt;
}

std::optional<Cut> StackBuilder::unwind(const unwind::Architecture& architecture,
                                        const Sample& sample, const Chain& chain,
                                        UserCode::View& user) {
  unwound_.clear();
  const unwind::Ending ending =
      unwind::walk(architecture, {sample.regs, *sample.user_stack, chain.user}, user, unwound_);
  for (const unwind::Step& step : unwound_) add(step.address.ip, Site::of(step));

  if (log_.enabled(Topic::kUnwind)) {
    log_.say("tid {} at {}: {} bytes of stack", sample.tid, sample.time.value_or(0),
             sample.user_stack->size());
    for (const unwind::Step& step : unwound_) {
      const Site& site = Site::of(step);
      log_.say("  {:#x} {}+{:#x}: {}", step.address.ip, site.object->path,
               static_cast<u64>(site.lookup_offset), site.row ? "CFI" : "no CFI");
    }
    log_.say("  stopped: {}", describe(ending));
  }
  if (ending == unwind::Ending::kRoot || ends_at_root()) return std::nullopt;
  return ending == unwind::Ending::kCopyEnded ? Cut::kCopyEnded : Cut::kNoWayOn;
}

// Takes the kernel's word for the chain, but counts it if it cannot be right.
void StackBuilder::follow(std::span<const u64> chain, UserCode::View& user) {
  bool is_judged = false;
  for (size_t depth = 0; depth < chain.size(); ++depth) {
    if (chain[depth] == 0 && depth > 0) continue;
    Site& site = user.site_at({chain[depth], depth == 0});
    add(chain[depth], site);
    if (is_judged || !site.lacks_frame_pointer) continue;
    is_judged = true;
    // Every chain ends in the C library's start-up code, which may have no symbols.
    const Role role = role_of(site);
    const bool may_start_up = role == Role::kUnnamed && depth > 0 && depth + 1 == chain.size();
    if (role != Role::kMain && role != Role::kStartUp && !may_start_up) {
      site.chains_broken += count_;
    }
  }
}

bool StackBuilder::ends_at_root() {
  const auto role_from_end = [&](size_t depth) {
    return depth < stack_.size() ? role_of(Site::of(stack_.rbegin()[depth])) : Role::kUnnamed;
  };
  return role_from_end(0) == Role::kStartUp || role_from_end(1) == Role::kMain;
}

bool StackBuilder::is_at_limit(const Sample& sample, const Chain& chain) const {
  if (chain.length < least_chain_limit_) return false;
  const auto limit = chain_limits_.find(sample.event);
  if (limit == chain_limits_.end()) return chain.length == kDefaultChainLimit;
  return chain.length >= limit->second;
}

}  // namespace perfpipe::symbolize
