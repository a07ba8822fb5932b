#pragma once

#include <array>
#include <functional>
#include <vector>

#include "profile/profile.h"
#include "views/flame/frames.h"

namespace perfpipe::flame {

// This is what a thread was doing. The script's STATES are in the same order.
enum class State : u8 { kRunning, kBlocked, kRunnable };
inline constexpr std::array<std::string_view, 3> kStateNames = {"running", "blocked", "runnable"};
using ByState = std::array<profile::Weight, kStateNames.size()>;

// A graph that is not a comparison has only an "after".
struct Weights {
  profile::Weight after;
  profile::Weight before;

  Weights& operator+=(const Weights& more) {
    after += more.after;
    before += more.before;
    return *this;
  }
  Weights operator-(const Weights& part) const {
    return {after - part.after, before - part.before};
  }
};

// These are the stacks of one graph, as numbers in Frames and in the order that they are drawn.
class Stacks {
 public:
  // `before` is null unless two profiles are compared.
  Stacks(Frames& frames, const profile::Profile& after, const profile::Profile* before,
         bool reverse);

  const Frames& frames() const { return frames_; }
  bool compares() const { return compares_; }
  bool is_reversed() const { return is_reversed_; }
  bool has_waits() const { return has_waits_; }

  u32 size() const { return stacks_.size(); }
  profile::Stack stack(u32 row) const { return stacks_.stack(row); }
  const Weights& weights(u32 row) const { return weights_[row]; }
  const Weights& total() const { return total_; }
  u32 outermost(u32 row) const { return is_reversed_ ? stack(row).back() : stack(row).front(); }
  u32 innermost(u32 row) const { return is_reversed_ ? stack(row).front() : stack(row).back(); }
  State state(u32 row) const;

  // The stack is one of a profile's. It gets a row if it has none.
  u32 row_of(profile::Stack stack);

 private:
  void add(const profile::Profile& profile, profile::Weight Weights::*side);

  const Frames& frames_;
  bool compares_;
  bool is_reversed_;
  bool has_waits_ = false;
  std::function<void(std::span<u32>)> redraw_;  // puts the frames to draw in a stack's place
  profile::StackTable stacks_;
  std::vector<Weights> weights_;
  Weights total_;
  std::vector<u32> redrawn_;
};

}  // namespace perfpipe::flame
