#include "views/flame/stacks.h"

#include <algorithm>
#include <initializer_list>

namespace perfpipe::flame {
namespace {

using profile::FrameKind;

bool starts_with_any(std::string_view name, std::initializer_list<std::string_view> prefixes) {
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [&](std::string_view prefix) { return name.starts_with(prefix); });
}

// Input without marks is judged by its names, but only by those that no ordinary program would use.
FrameKind evident_kind(std::string_view name) {
  const bool is_object = name.starts_with('[') && name.ends_with(']');
  if (starts_with_any(
          name, {"[kernel.kallsyms]", "entry_SYSCALL_", "entry_SYSENTER_", "asm_exc_",
                 "asm_sysvec_", "asm_common_interrupt", "ret_from_fork", "secondary_startup_64",
                 "common_startup_64", "el0t_64_", "el1h_64_"}) ||
      (is_object && (name.ends_with(".ko]") || name.find(".ko.") != name.npos))) {
    return FrameKind::kKernel;
  }
  if (starts_with_any(name, {"JS:", "LazyCompile:", "py::"}) ||
      (name.starts_with("[perf-") && name.ends_with(".map]"))) {
    return FrameKind::kJit;
  }
  return FrameKind::kUser;
}

}  // namespace

void Stacks::add(const profile::NamedStack& named, Side side) {
  if (named.weight.is_zero()) return;
  stack_.clear();
  bool in_kernel = false;
  for (const std::string_view name : named.names) stack_.push_back(label_of(name, in_kernel));
  if (options_.reverse) std::reverse(stack_.begin(), stack_.end());

  const u32 row = after_.add(stack_, side == Side::kAfter ? named.weight : profile::Weight());
  if (side == Side::kBefore) {
    before_.resize(after_.size());
    before_[row] += named.weight;
  }
}

// The kernel calls no user code, so all that is above its entry point is its own.
u32 Stacks::label_of(std::string_view text, bool& in_kernel) {
  auto known = by_name_.find(text);
  if (known == by_name_.end()) known = by_name_.emplace(text, NameLabels()).first;
  NameLabels& labels = known->second;
  u32& label = in_kernel ? labels.label_in_kernel : labels.label;
  if (label == kUnseen) {
    profile::MarkedName marked = profile::MarkedName::parse(text);
    if (options_.compare) {
      marked.kind = FrameKind::kUser;
    } else if (marked.kind == FrameKind::kUser) {
      marked.kind = in_kernel ? FrameKind::kKernel : evident_kind(text);
      if (!in_kernel) labels.enters_kernel = marked.kind == FrameKind::kKernel;
    }
    label = labels_.intern(std::string(marked.name) + static_cast<char>(marked.kind));
  }
  in_kernel |= labels.enters_kernel;
  return label;
}

profile::MarkedName Stacks::label(u32 id) const {
  const Bytes bytes = labels_[id];
  return {bytes.substr(0, bytes.size() - 1), static_cast<FrameKind>(bytes.back())};
}

}  // namespace perfpipe::flame
