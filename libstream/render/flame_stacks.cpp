#include "render/flame_stacks.h"

#include <algorithm>
#include <initializer_list>

namespace perfpipe::render {
namespace {

using fold::FrameKind;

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

fold::MarkedName classified(std::string_view text) {
  const auto marked = fold::MarkedName::parse(text);
  return marked.kind == FrameKind::kUser ? fold::MarkedName{text, evident_kind(text)} : marked;
}

}  // namespace

void FlameStacks::add(const fold::FoldedLine& line, Side side) {
  if (line.weight.is_zero()) return;
  stack_.clear();
  bool in_kernel = false;
  for (const std::string_view name : line.names) stack_.push_back(label_of(name, in_kernel));
  if (options_.reverse) std::reverse(stack_.begin(), stack_.end());

  const u32 row = after_.add(stack_, side == Side::kAfter ? line.weight : fold::Weight());
  if (side == Side::kBefore) {
    before_.resize(after_.size());
    before_[row] += line.weight;
  }
}

// The kernel calls no user code, so all that is above its entry point is its own.
u32 FlameStacks::label_of(std::string_view text, bool& in_kernel) {
  const u32 id = texts_.intern(text);
  if (id == readings_.size()) {
    fold::MarkedName label = classified(text);
    if (options_.compare) label.kind = FrameKind::kUser;
    const u32 plain = intern_label(label);
    readings_.push_back({.label = plain,
                         .label_in_kernel = label.kind == FrameKind::kUser ? kUnseen : plain,
                         .enters_kernel = label.kind == FrameKind::kKernel && label.name == text});
  }
  Reading& reading = readings_[id];
  in_kernel |= reading.enters_kernel;
  if (!in_kernel) return reading.label;
  if (reading.label_in_kernel == kUnseen) {
    reading.label_in_kernel = intern_label({text, FrameKind::kKernel});
  }
  return reading.label_in_kernel;
}

u32 FlameStacks::intern_label(fold::MarkedName label) {
  return labels_.intern(std::string(label.name) + static_cast<char>(label.kind));
}

fold::MarkedName FlameStacks::label(u32 id) const {
  const Bytes bytes = labels_[id];
  return {bytes.substr(0, bytes.size() - 1), static_cast<FrameKind>(bytes.back())};
}

}  // namespace perfpipe::render
