#include "profile/marks.h"

#include "profile/names.h"

namespace perfpipe::profile {

void MarkLifter::set_stack(Sample& sample, std::vector<StackEntry>& innermost_first) {
  std::vector<StackEntry>& stack = innermost_first;
  size_t kept = 0;
  for (const StackEntry& entry : stack) {
    const std::string_view name = entry.frame->sym;
    if (name == kTruncated && &entry == &stack.back()) {
      sample.truncated = true;
    } else if ((name == kBlocked || name == kRunnable) && kept == 0) {
      sample.state = name == kBlocked ? WaitState::kBlocked : WaitState::kRunnable;
    } else if (name == kGap && kept > 0) {
      FrameRef& callee = stack[kept - 1].frame;
      const Frame*& marked = with_gap_[callee];
      if (marked == nullptr) {
        Frame copy = *callee;
        copy.gap = true;
        marked = &frames_.add(copy);
      }
      callee = marked;
    } else {
      stack[kept++] = entry;
    }
  }
  stack.resize(kept);
  if (stack.empty()) {
    if (unknown_ == nullptr) {
      Frame frame;
      frame.why = kUnnamedInInput;
      unknown_ = &frames_.add(frame);
    }
    stack.push_back({0, unknown_});
  }
  sample.stack = stack;
}

}  // namespace perfpipe::profile
