#include "stacks/symbolize/unwind.h"

#include <algorithm>

namespace perfpipe::symbolize {
namespace {

using sites::Role;

// kernel.perf_event_max_stack, unless it was changed. An attr that says nothing gets this.
constexpr u64 kDefaultChainLimit = 127;

bool may_be_user(CpuMode mode) { return mode == CpuMode::kUser || mode == CpuMode::kUnknown; }

std::string_view describe(unwind::Ending ending) {
  switch (ending) {
    case unwind::Ending::kRoot: return "the root";
    case unwind::Ending::kCopyEnded: return "the caller is beyond the stack copy";
    case unwind::Ending::kNoWayOn: break;
  }
  return "neither CFI nor a frame pointer leads on";
}

}  // namespace

Unwind::Unwind(const Recording& recording, track::Machine& machine, const sites::SiteTable& sites,
               Summary& summary, const Log& log, Sink& next)
    : Stage(next),
      recording_(recording),
      machine_(machine),
      sites_(sites),
      summary_(summary),
      log_(log),
      rules_(machine, sites) {}

void Unwind::on_sample(Sample& sample) {
  stack_.clear();
  const std::optional<Cut> cut = sample.stack.empty() ? build(sample) : adopt(sample);
  summary_.samples += sample.count.value_or(1);
  if (cut) summary_.cut[static_cast<size_t>(*cut)] += sample.count.value_or(1);
  sample.truncated = cut.has_value();
  sample.sites = stack_;
  sample.stack = {};
  sample.callchain.reset();
  sample.user_stack.reset();
  if (!sample.addr) sample.regs.clear();
  next_.on_sample(sample);
}

void Unwind::on_end() {
  for (const auto& [site, count] : chains_broken_) {
    summary_.chains_broken[sites_[site].frame.object->path] += count;
  }
  summary_.lost += recording_.losses().samples;
  next_.on_end();
}

// The sample has been through psym before.
std::optional<Cut> Unwind::adopt(const Sample& sample) {
  for (const StackEntry& entry : sample.stack) {
    stack_.push_back({entry.ip, machine_.adopt(entry, sample)});
  }
  return sample.truncated ? std::optional(Cut::kEarlier) : std::nullopt;
}

std::optional<Cut> Unwind::build(const Sample& sample) {
  rules_.look_at(sample);
  const Chain chain = add_kernel_and_guest_parts(sample);
  const std::optional<Cut> cut = add_user_part(sample, chain);
  if (stack_.empty()) {
    const Address ip = sample.ip.value_or(0);
    stack_.push_back({ip, rules_.rule_at({ip, true}).site});
  }
  return cut;
}

Unwind::Chain Unwind::add_kernel_and_guest_parts(const Sample& sample) {
  // The raw reader marks a sample whose deferred frames never came.
  Chain chain{.user = {}, .lacks_deferred_part = sample.truncated};
  CpuMode mode = sample.mode;
  for (auto rest = sample.callchain.value_or(std::span<const u64>()); !rest.empty();) {
    if (rest.front() == kUserDeferredMarker) {
      chain.lacks_deferred_part = true;
      break;
    }
    if (is_context_marker(rest.front())) {
      mode = mode_after_marker(rest.front());
      rest = rest.subspan(1);
      continue;
    }
    const auto part = rest.first(std::ranges::find_if(rest, is_context_marker) - rest.begin());
    if (may_be_user(mode)) {
      chain.user = part;
    } else {
      add_part(mode, part);
    }
    chain.length += part.size();
    rest = rest.subspan(part.size());
  }
  if (stack_.empty() && !may_be_user(sample.mode) && sample.ip) {
    add_part(sample.mode, {&*sample.ip, 1});
  }
  return chain;
}

void Unwind::add_part(CpuMode mode, std::span<const u64> addresses) {
  bool interrupted = true;
  for (const Address ip : addresses) {
    if (ip == 0 && !interrupted) continue;
    stack_.emplace_back() = {ip, mode == CpuMode::kKernel ? rules_.kernel_site_at({ip, interrupted})
                                                          : machine_.guest_site(interrupted)};
    interrupted = false;
  }
}

std::optional<Cut> Unwind::add_user_part(const Sample& sample, const Chain& chain) {
  const bool has_copy = sample.user_stack && !sample.regs.empty();
  const auto* architecture = has_copy ? unwind::Architecture::of(sample.regs.abi) : nullptr;

  if (sample.mode == CpuMode::kKernel && !stack_.empty() && rules_.view().may_be_in_exec()) {
    auto ip = architecture ? sample.regs.get(architecture->perf_program_counter) : std::nullopt;
    if (!ip && !chain.user.empty()) ip = chain.user.front();
    if (ip && !rules_.rule_at({*ip, true}).is_mapped) return std::nullopt;
  }
  if (architecture != nullptr) return walk(*architecture, sample, chain);

  follow(chain.user, sample.count.value_or(1));
  if (has_copy) summary_.not_unwound += sample.count.value_or(1);
  if (has_copy && chain.user.empty()) return Cut::kOtherArchitecture;
  const bool ended_early =
      chain.lacks_deferred_part || (is_at_limit(sample, chain) && !ends_at_root());
  return ended_early ? std::optional(Cut::kChainLimit) : std::nullopt;
}

std::optional<Cut> Unwind::walk(const unwind::Architecture& architecture, const Sample& sample,
                                const Chain& chain) {
  const size_t first = stack_.size();
  const unwind::Ending ending =
      architecture.walk({sample.regs, *sample.user_stack, chain.user}, rules_, stack_);
  if (log_.enabled(Topic::kUnwind)) explain(sample, first, ending);
  if (ending == unwind::Ending::kRoot || ends_at_root()) return std::nullopt;
  return ending == unwind::Ending::kCopyEnded ? Cut::kCopyEnded : Cut::kNoWayOn;
}

void Unwind::explain(const Sample& sample, size_t first, unwind::Ending ending) {
  log_.say("tid {} at {}: {} bytes of stack", sample.tid, sample.time.value_or(0),
           sample.user_stack->size());
  for (const auto& [ip, site] : std::span(stack_).subspan(first)) {
    const Frame& frame = sites_[site].frame;
    log_.say("  {:#x} {}+{:#x}: {}", ip, frame.object->path, sites::lookup_offset(frame),
             rules_.rule_of(site).row ? "CFI" : "no CFI");
  }
  log_.say("  stopped: {}", describe(ending));
}

// Takes the kernel's word for the chain, but counts it if it cannot be right.
void Unwind::follow(std::span<const u64> chain, u64 count) {
  bool is_judged = false;
  for (size_t depth = 0; depth < chain.size(); ++depth) {
    if (chain[depth] == 0 && depth > 0) continue;
    const unwind::Rule& rule = rules_.rule_at({chain[depth], depth == 0});
    stack_.emplace_back() = {chain[depth], rule.site};
    if (is_judged || !rule.lacks_frame_pointer) continue;
    is_judged = true;
    // Every chain ends in the C library's start-up code, which may have no symbols.
    const Role role = rules_.role_of(rule.site);
    const bool may_start_up = role == Role::kUnnamed && depth > 0 && depth + 1 == chain.size();
    if (role != Role::kMain && role != Role::kStartUp && !may_start_up) {
      chains_broken_[rule.site] += count;
    }
  }
}

bool Unwind::ends_at_root() {
  const auto role_from_end = [&](size_t depth) {
    return depth < stack_.size() ? rules_.role_of(stack_.rbegin()[depth].site) : Role::kUnnamed;
  };
  return role_from_end(0) == Role::kStartUp || role_from_end(1) == Role::kMain;
}

bool Unwind::is_at_limit(const Sample& sample, const Chain& chain) {
  const EventAttr* attr = recording_.attr_of(sample.event);
  if (attr == nullptr || attr->max_stack == 0) return chain.length == kDefaultChainLimit;
  return chain.length >= attr->max_stack;
}

}  // namespace perfpipe::symbolize
