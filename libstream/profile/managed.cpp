#include "profile/managed.h"

#include <algorithm>

namespace perfpipe::profile {

void ManagedStacks::operator()(Sample& sample) {
  const std::span<const StackEntry> whole = sample.stack;
  roles_.resize(whole.size());
  runtimes::Role physical = runtimes::Role::kNative;
  for (size_t depth = whole.size(); depth-- > 0;) {
    if (!whole[depth].frame->inlined) physical = role_of(*whole[depth].frame);
    roles_[depth] = physical;
  }
  const size_t innermost = std::ranges::find(roles_, runtimes::Role::kManaged) - roles_.begin();
  if (innermost == whole.size()) return;

  stack_.clear();
  for (size_t depth = 0; depth < whole.size(); ++depth) {
    const runtimes::Role role = roles_[depth];
    // What the innermost function calls is where its time goes, even if that is built in.
    const bool is_shown = depth < innermost
                              ? role != runtimes::Role::kDispatch
                              : role == runtimes::Role::kManaged || role == runtimes::Role::kNative;
    if (is_shown || whole[depth].frame->gap) stack_.push_back(whole[depth]);
  }
  sample.stack = stack_;
}

runtimes::Role ManagedStacks::role_of(const Frame& frame) {
  if (frame.id >= known_.size()) known_.resize(frame.id + 1);
  Known& known = known_[frame.id];
  if (known.frame != &frame || known.name != frame.sym) {
    known = {&frame, std::string(frame.sym), runtimes::role_of(frame)};
  }
  return known.role;
}

}  // namespace perfpipe::profile
