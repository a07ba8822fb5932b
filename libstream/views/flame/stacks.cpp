#include "views/flame/stacks.h"

#include <algorithm>
#include <array>
#include <initializer_list>

#include "profile/comparison.h"

namespace perfpipe::flame {
namespace {

using profile::FrameKind;

State state_named(std::string_view name) {
  if (name == profile::kBlocked) return State::kBlocked;
  return name == profile::kRunnable ? State::kRunnable : State::kRunning;
}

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

// This gives a kind to each frame of which only the name is known.
class KindGuesser {
 public:
  explicit KindGuesser(Frames& frames) : frames_(frames), guesses_(frames.size()) {}

  // The kernel calls no user code, so all that is above its entry point is its own.
  void operator()(std::span<u32> stack) {
    bool in_kernel = false;
    for (u32& frame : stack) {
      std::optional<u32>& guess = guesses_[frame][in_kernel];
      if (!guess) guess = guessed(frame, in_kernel);
      in_kernel |= *guess != frame && frames_[*guess].kind == FrameKind::kKernel;
      frame = *guess;
    }
  }

 private:
  u32 guessed(u32 frame, bool in_kernel) {
    Frames::Facts facts = frames_[frame];
    if (facts.kind != FrameKind::kUser || facts.is_thread || !facts.object.empty() ||
        state_named(facts.name) != State::kRunning) {
      return frame;
    }
    facts.kind = in_kernel ? FrameKind::kKernel : evident_kind(facts.name);
    return frames_.of(facts);
  }

  Frames& frames_;
  std::vector<std::array<std::optional<u32>, 2>> guesses_;  // outside the kernel, and inside
};

// In a comparison, frames whose names line up are one, whatever their kinds and lines. The result
// has that one for each frame. Folded text does not say which names are those of threads.
std::vector<u32> lined_up_frames(Frames& frames, bool knows_threads) {
  std::vector<std::string> names;
  StringMap<std::string_view> objects;  // empty for a name that is in several
  for (u32 id = 0; id < frames.size(); ++id) {
    const Frames::Facts& facts = frames[id];
    names.push_back(facts.is_thread && knows_threads ? profile::lined_up_thread(facts.name)
                                                     : profile::lined_up(facts.name));
    if (facts.object.empty()) continue;
    std::string_view& object = objects.try_emplace(names.back(), facts.object).first->second;
    if (object != facts.object) object = {};
  }
  std::vector<u32> common(names.size());
  for (u32 id = 0; id < names.size(); ++id) {
    const bool is_thread = frames[id].is_thread && knows_threads;
    common[id] = frames.of(
        {.name = names[id], .is_thread = is_thread, .object = is_thread ? "" : objects[names[id]]});
  }
  return common;
}

}  // namespace

Stacks::Stacks(Frames& frames, const profile::Profile& after, const profile::Profile* before,
               bool reverse)
    : frames_(frames), compares_(before != nullptr), is_reversed_(reverse) {
  if (before == nullptr) {
    redraw_ = KindGuesser(frames);
  } else {
    const bool knows_threads = after.samples != 0 && before->samples != 0;
    redraw_ = [common = lined_up_frames(frames, knows_threads)](std::span<u32> stack) {
      for (u32& frame : stack) frame = common[frame];
    };
    add(*before, &Weights::before);
  }
  add(after, &Weights::after);
}

void Stacks::add(const profile::Profile& profile, profile::Weight Weights::*side) {
  const profile::StackTable& table = profile.stacks;
  for (u32 at = 0; at < table.size(); ++at) {
    if (table.weight(at).is_zero()) continue;
    const u32 row = row_of(table.stack(at));
    weights_[row].*side += table.weight(at);
    total_.*side += table.weight(at);
    has_waits_ |= state(row) != State::kRunning;
  }
}

u32 Stacks::row_of(profile::Stack stack) {
  // Folded text comes with an empty thread's name before its own first.
  const Frames::Facts& first = frames_[stack.front()];
  if (first.is_thread && first.name.empty()) stack = stack.subspan(1);
  redrawn_.assign(stack.begin(), stack.end());
  redraw_(redrawn_);
  if (is_reversed_) std::ranges::reverse(redrawn_);
  const u32 row = stacks_.add(redrawn_, {});
  weights_.resize(size());
  return row;
}

State Stacks::state(u32 row) const { return state_named(frames_[innermost(row)].name); }

}  // namespace perfpipe::flame
