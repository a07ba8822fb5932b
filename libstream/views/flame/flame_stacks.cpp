#include "views/flame/flame_stacks.h"

#include <algorithm>
#include <initializer_list>

namespace perfpipe::flame {
namespace {

using profile::FrameKind;

bool starts_with_any(std::string_view name, std::initializer_list<std::string_view> prefixes) {
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [&](std::string_view prefix) { return name.starts_with(prefix); });
}

// For input without marks. Only names that no ordinary program would use are taken as evidence.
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

void FlameStacks::add(const folded::FoldedLine& line, Side side) {
  if (line.weight.is_zero()) return;
  stack_.clear();
  bool in_kernel = false;
  for (const std::string_view name : line.names) stack_.push_back(label_of(name, in_kernel));
  if (options_.reverse) std::reverse(stack_.begin(), stack_.end());

  const u32 row = after_.add(stack_, side == Side::kAfter ? line.weight : profile::Weight());
  if (side == Side::kBefore) {
    before_.resize(after_.size());
    before_[row] += line.weight;
  }
}

// The kernel calls no user code, so all that is above its entry point is its own.
u32 FlameStacks::label_of(std::string_view text, bool& in_kernel) {
  const u32 id = texts_.intern(text);
  readings_.resize(texts_.size());
  Reading& reading = readings_[id];
  u32& label = in_kernel ? reading.label_in_kernel : reading.label;
  if (label == kUnseen) {
    profile::MarkedName marked = profile::MarkedName::parse(text);
    if (options_.compare) {
      marked.kind = FrameKind::kUser;
    } else if (marked.kind == FrameKind::kUser) {
      marked.kind = in_kernel ? FrameKind::kKernel : evident_kind(text);
      if (!in_kernel) reading.enters_kernel = marked.kind == FrameKind::kKernel;
    }
    label = labels_.intern(std::string(marked.name) + static_cast<char>(marked.kind));
  }
  in_kernel |= reading.enters_kernel;
  return label;
}

profile::MarkedName FlameStacks::label(u32 id) const {
  const Bytes bytes = labels_[id];
  return {bytes.substr(0, bytes.size() - 1), static_cast<FrameKind>(bytes.back())};
}

}  // namespace perfpipe::flame
