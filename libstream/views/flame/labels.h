#pragma once

#include <vector>

#include "views/flame/stacks.h"

namespace perfpipe::flame {

// A box stands for frames of one label: a name and a kind of code.
struct Label {
  struct Place {
    std::string_view object;
    std::string_view line;
  };

  std::string_view name;
  profile::FrameKind kind;
  bool is_thread = false;
  u32 function = 0;  // the first label of this name. A thread is apart from its namesake
  std::vector<Place> places = {};
};

// The table numbers the labels of a graph's stacks in order of name.
class LabelTable {
 public:
  explicit LabelTable(const Stacks& stacks);

  const std::vector<Label>& all() const { return labels_; }
  const Label& operator[](u32 id) const { return labels_[id]; }

  // These take a frame's number in Frames. A place is an index into its label's.
  u32 label_of(u32 frame) const { return by_frame_[frame].label; }
  u32 place_of(u32 frame) const { return by_frame_[frame].place; }

 private:
  struct Slot {
    u32 label;
    u32 place;
  };

  std::vector<Label> labels_;
  std::vector<Slot> by_frame_;
};

}  // namespace perfpipe::flame
