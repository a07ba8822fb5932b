#include "stacks/symbolize/unwind.h"

#include <algorithm>

#include "event/wait_events.h"
#include "stacks/unwind/chain.h"

namespace perfpipe::symbolize {
namespace {

using sites::Role;
using unwind::Ending;
using unwind::FramePointer;

// kernel.perf_event_max_stack, unless it was changed. An attr that says nothing gets this.
constexpr u64 kDefaultChainLimit = 127;
constexpr u64 kLargestCopy = 65528;

bool may_be_user(CpuMode mode) { return mode == CpuMode::kUser || mode == CpuMode::kUnknown; }

// A file that is missing leaves nothing to judge its code by.
bool is_at_hand(const unwind::Rule& rule) {
  return rule.is_generated || rule.frame_pointer != FramePointer::kUnknown;
}

std::string_view describe(Ending ending) {
  switch (ending) {
    case Ending::kRoot: return "the root";
    case Ending::kCopyEnded: return "the caller is beyond the stack copy";
    case Ending::kOtherStack: return "the caller is on another stack";
    case Ending::kChainBroke: return "the kernel's chain died in code without a frame pointer";
    case Ending::kChainEnded: return "the kernel's chain ended";
    case Ending::kNoWayOn: break;
  }
  return "nothing leads to a return address";
}

}  // namespace

Unwind::Unwind(const Recording& recording, track::Machine& machine, sites::SiteTable& sites,
               Summary& summary, const Log& log, Sink& next)
    : Stage(next),
      recording_(recording),
      machine_(machine),
      sites_(sites),
      summary_(summary),
      log_(log),
      rules_(machine, sites),
      mender_(rules_, sites) {}

void Unwind::on_record(const Record& record) {
  if (const auto* feature = record.as<Feature>(); feature && feature->name == "cmdline") {
    const auto& words = feature->value.elements();
    has_other_recorder_ = !words.empty() && !words.front().text().ends_with("pcap-rec");
  } else if (const auto* attr = record.as<EventAttr>()) {
    copy_size_ = std::max(copy_size_, attr->stack_copy_size);
  }
  next_.on_record(record);
}

void Unwind::on_sample(Sample& sample) {
  if (sample.event == kRunDelayEvent) return next_.on_sample(sample);
  stack_.clear();
  gap_ = nullptr;
  const std::optional<Flaw> cut = sample.stack.empty() ? build(sample) : adopt(sample);
  summary_.samples += sample.count.value_or(1);
  if (cut) count(*cut, sample);
  if (gap_ != nullptr) count({cause_of_gap(*gap_, sample), gap_->object}, sample);
  sample.truncated = cut.has_value();
  sample.sites = stack_;
  sample.stack = {};
  sample.callchain.reset();
  sample.user_stack.reset();
  next_.on_sample(sample);
}

void Unwind::on_end() {
  for (size_t cause = 0; cause < kCauseCount; ++cause) {
    for (const auto& [object, samples] : flaws_[cause])
      summary_.flaws[cause][object->path] += samples;
  }
  summary_.has_other_recorders |= has_other_recorder_;
  summary_.losses += recording_.losses();
  next_.on_end();
}

void Unwind::count(const Flaw& flaw, const Sample& sample) {
  flaws_[static_cast<size_t>(flaw.cause)][flaw.object] += sample.count.value_or(1);
}

// The sample has been through psym before.
std::optional<Unwind::Flaw> Unwind::adopt(const Sample& sample) {
  bool has_gap = false;
  for (const StackEntry& entry : sample.stack) {
    stack_.push_back({entry.ip, machine_.adopt(entry, sample)});
    has_gap |= entry.frame->gap;
  }
  if (has_gap) count({Cause::kEarlierGap}, sample);
  return sample.truncated ? std::optional(Flaw{Cause::kEarlierCut}) : std::nullopt;
}

std::optional<Unwind::Flaw> Unwind::build(const Sample& sample) {
  rules_.look_at(sample);
  const Chain chain = add_kernel_and_guest_parts(sample);
  std::optional<Flaw> cut = add_user_part(sample, chain);
  if (stack_.empty()) {
    const Address ip = sample.ip.value_or(0);
    stack_.push_back({ip, rules_.rule_at({ip, true}).site});
  } else if (sample.ip && *sample.ip != stack_.front().ip && !move_to_exact_leaf(sample)) {
    cut = cut.value_or(Flaw{Cause::kSkidCut});
  }
  return cut;
}

bool Unwind::move_to_exact_leaf(const Sample& sample) {
  const EventAttr* attr = recording_.attr_of(sample.event);
  const bool is_precise = sample.exact_ip || (attr != nullptr && attr->precise_ip > 0);
  const bool is_kernel = sample.mode == CpuMode::kKernel;
  if (!is_precise || !(is_kernel || may_be_user(sample.mode))) return true;
  const unwind::CodeAddress at{*sample.ip, true};
  const bool keeps_callers = mender_.move_to_leaf(
      stack_, {at.ip, is_kernel ? rules_.kernel_site_at(at) : rules_.rule_at(at).site});
  gap_ = outermost_gap();
  return keeps_callers;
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

std::optional<Unwind::Flaw> Unwind::add_user_part(const Sample& sample, const Chain& chain) {
  const bool has_copy = sample.user_stack && !sample.regs.empty();
  const auto* architecture = has_copy ? unwind::Architecture::of(sample.regs.abi) : nullptr;
  auto ip = architecture ? sample.regs.get(architecture->perf_program_counter) : std::nullopt;
  if (!ip && !chain.user.empty()) ip = chain.user.front();

  if (sample.mode == CpuMode::kKernel && !stack_.empty() && rules_.view().may_be_in_exec() && ip &&
      !rules_.rule_at({*ip, true}).is_mapped) {
    return std::nullopt;
  }
  if (architecture != nullptr) {
    return ip ? walk(*architecture, sample, chain, *ip) : Flaw{Cause::kNoWayOn};
  }
  if (has_copy) summary_.not_unwound += sample.count.value_or(1);
  if (!chain.user.empty()) return follow(sample, chain);
  if (has_copy) return Flaw{Cause::kOtherArchitecture};
  const bool ended_early = chain.lacks_deferred_part || is_at_limit(sample, chain);
  return ended_early ? std::optional(Flaw{Cause::kChainLimit}) : std::nullopt;
}

std::optional<Unwind::Flaw> Unwind::walk(const unwind::Architecture& architecture,
                                         const Sample& sample, const Chain& chain, Address ip) {
  const size_t first = stack_.size();
  const unwind::Outcome outcome =
      architecture.walk({sample.regs, ip, *sample.user_stack, chain.user}, rules_, stack_);
  if (log_.enabled(Topic::kUnwind)) explain(sample, first, outcome.ending);
  gap_ = outcome.gap;
  if (gap_ != nullptr) fill_gaps();
  if (outcome.ending == Ending::kRoot || ends_at_root()) return std::nullopt;
  return Flaw{cause_of(outcome, sample, chain), outcome.last->object};
}

std::optional<Unwind::Flaw> Unwind::follow(const Sample& sample, const Chain& chain) {
  const size_t first = stack_.size();
  const unwind::Rule& leaf = rules_.rule_at({chain.user.front(), true});
  stack_.emplace_back() = {chain.user.front(), leaf.site};
  const unwind::Rule* caller =
      leaf.has_live_link && leaf.is_skipped_by_chains() ? add_caller_from_link(sample) : nullptr;
  const unwind::Outcome outcome = unwind::follow_chain(
      chain.user.subspan(1), {.last = caller ? caller : &leaf}, caller != nullptr, rules_, stack_);
  if (log_.enabled(Topic::kUnwind)) explain(sample, first, outcome.ending);
  gap_ = outcome.gap;
  if (gap_ != nullptr && gap_->frame_pointer == FramePointer::kOuter) fill_gaps();
  if (outcome.ending == Ending::kRoot || ends_at_root()) return std::nullopt;
  if (chain.lacks_deferred_part) return Flaw{Cause::kChainLimit};

  const Flaw flaw{cause_of(outcome, sample, chain), outcome.last->object};
  if (flaw.cause != Cause::kFileNotAtHand && flaw.cause != Cause::kChainEnded) return flaw;
  // A root cannot be told from any other function in code that is not at hand. Its frames say so.
  for (size_t depth = stack_.size(); depth-- > first;) {
    const unwind::Rule& rule = rules_.rule_of(stack_[depth].site);
    if (rule.is_mapped) return is_at_hand(rule) ? std::optional(flaw) : std::nullopt;
  }
  return std::nullopt;
}

// A chain skips the caller of a leaf that has no frame record, and the link register supplies it.
const unwind::Rule* Unwind::add_caller_from_link(const Sample& sample) {
  const auto* architecture = unwind::Architecture::of(sample.regs.abi);
  if (architecture == nullptr || !architecture->link_register) return nullptr;
  const auto link = sample.regs.get(*architecture->link_register);
  if (!link) return nullptr;
  const Address ip = architecture->without_signature(*link, rules_);
  const unwind::Rule& caller = rules_.rule_at({ip, false});
  if (!caller.can_be_caller()) return nullptr;
  stack_.emplace_back() = {ip, caller.site};
  return &caller;
}

Cause Unwind::cause_of(const unwind::Outcome& outcome, const Sample& sample, const Chain& chain) {
  const unwind::Rule& last = *outcome.last;
  const bool has_copy = sample.user_stack && !sample.user_stack->empty();
  const bool could_go_on_by_chain =
      last.frame_pointer == FramePointer::kKept || last.frame_pointer == FramePointer::kOuter;
  const bool lacks_chain = could_go_on_by_chain && chain.user.empty() && has_other_recorder_;
  switch (outcome.ending) {
    case Ending::kOtherStack: return lacks_chain ? Cause::kNoChain : Cause::kOtherStack;
    case Ending::kChainBroke:
      if (last.frame_pointer == FramePointer::kOuter) return Cause::kChainEnded;
      if (last.is_generated) return Cause::kGeneratedCode;
      if (!has_copy || !unwind::Architecture::of(sample.regs.abi)) {
        return last.has_only_chains ? Cause::kChainBrokeWithNoCopy : Cause::kChainBroke;
      }
      [[fallthrough]];
    case Ending::kCopyEnded:
      if (could_go_on_by_chain && stack_.size() >= chain_limit(sample)) return Cause::kChainLimit;
      if (lacks_chain) return Cause::kNoChain;
      return cause_of_short_copy(outcome.bytes_needed, could_go_on_by_chain);
    case Ending::kChainEnded:
      if (is_at_limit(sample, chain)) return Cause::kChainLimit;
      break;
    default: break;
  }
  if (last.is_generated) return Cause::kGeneratedCode;
  if (last.is_mapped && !is_at_hand(last)) return Cause::kFileNotAtHand;
  return outcome.ending == Ending::kChainEnded ? Cause::kChainEnded : Cause::kNoWayOn;
}

Cause Unwind::cause_of_short_copy(u64 bytes_needed, bool keeps_frame_pointer) const {
  // The kernel shortens the largest copy to fit the sample's other fields into 64 KB.
  constexpr u64 kMostOtherFields = 2048;
  const bool stopped_early = bytes_needed > 0 && bytes_needed + kMostOtherFields < copy_size_;
  if (!stopped_early && std::max(copy_size_, bytes_needed) < kLargestCopy) return Cause::kCopyEnded;
  if (keeps_frame_pointer) return Cause::kChainLost;
  return stopped_early ? Cause::kUntouchedPage : Cause::kDeeperThanAnyCopy;
}

void Unwind::fill_gaps() {
  mender_.fill_gaps(stack_);
  gap_ = outermost_gap();
}

const unwind::Rule* Unwind::outermost_gap() {
  const auto found = std::find_if(stack_.rbegin(), stack_.rend(),
                                  [this](SiteEntry entry) { return sites_[entry.site].frame.gap; });
  return found == stack_.rend() ? nullptr : &rules_.rule_of(found->site);
}

Cause Unwind::cause_of_gap(const unwind::Rule& rule, const Sample& sample) {
  const bool was_unwound = sample.user_stack && unwind::Architecture::of(sample.regs.abi);
  const bool is_exact_leaf =
      sample.exact_ip && rules_.rule_of(stack_.front().site).site == rule.site;
  Cause cause = rule.is_interrupted ? Cause::kFramelessLeaf : Cause::kNoFramePointer;
  if (rule.jumps_out) {
    cause = rule.switched_stacks ? Cause::kCallback : Cause::kJumpsOut;
  } else if (rule.frame_pointer == FramePointer::kOuter || rule.has_only_chains ||
             rule.object->is_vdso() || rule.is_signal_frame()) {
    cause = Cause::kFramelessByDesign;
  } else if (is_exact_leaf && (was_unwound || !rule.is_skipped_by_chains())) {
    cause = Cause::kSkidGap;
  } else if (was_unwound || (rule.is_generated && !rule.is_interrupted)) {
    cause = Cause::kCrossedByFramePointer;
  }
  return cause;
}

void Unwind::explain(const Sample& sample, size_t first, unwind::Ending ending) {
  log_.say("tid {} at {}: {} bytes of stack", sample.tid, sample.time.value_or(0),
           sample.user_stack.value_or(Bytes()).size());
  for (const auto& [ip, site] : std::span(stack_).subspan(first)) {
    const Frame& frame = sites_[site].frame;
    log_.say("  {:#x} {}+{:#x}: {}", ip, frame.object->path, sites::lookup_offset(frame),
             rules_.rule_of(site).row ? "by rule" : "by frame pointer");
  }
  log_.say("  stopped: {}", describe(ending));
}

// Start-up code may have neither symbols nor rules, but whatever calls main is part of it.
bool Unwind::ends_at_root() {
  const auto role_from_end = [&](size_t depth) {
    return depth < stack_.size() ? rules_.role_of(stack_.rbegin()[depth].site) : Role::kOrdinary;
  };
  return role_from_end(0) == Role::kStartUp || role_from_end(1) == Role::kMain;
}

u64 Unwind::chain_limit(const Sample& sample) const {
  const EventAttr* attr = recording_.attr_of(sample.event);
  return attr != nullptr && attr->max_stack != 0 ? attr->max_stack : kDefaultChainLimit;
}

bool Unwind::is_at_limit(const Sample& sample, const Chain& chain) {
  const EventAttr* attr = recording_.attr_of(sample.event);
  if (attr == nullptr || attr->max_stack == 0) return chain.length == kDefaultChainLimit;
  return chain.length >= attr->max_stack;
}

}  // namespace perfpipe::symbolize
