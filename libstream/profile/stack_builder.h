#pragma once

#include "profile/admitted.h"
#include "profile/labels.h"
#include "profile/name_filter.h"

namespace perfpipe::profile {

// This is what goes into a stack, besides its frames.
struct StackShape {
  bool keep_comm = true;        // each stack starts with a comm's label
  bool keep_task = false;       // that label is from Labels::of_task
  bool folded_has_comm = true;  // the first name of a folded line is a comm rather than a frame
  bool data = false;            // the type and member that ptype found go on top
};

// The builder turns samples and folded lines into stacks of a view's labels. A frame is labelled
// once, so a sample costs an array look-up for each frame.
class StackBuilder {
 public:
  StackBuilder(StackShape shape, Labels& labels, NameFilter& filter)
      : shape_(shape), labels_(labels), filter_(filter) {}

  void build(const Sample& sample);
  void build(std::span<const std::string_view> names);
  // The next recording numbers its frames from 0 again.
  void forget_frames();

  // These describe the stack that was built last.
  Stack stack() const { return {stack_.data(), top_.next}; }
  std::span<const u32> matches() const { return matches_; }
  u8 flaws() const { return top_.flaws; }

 private:
  static constexpr u32 kUnseen = ~u32{0};

  struct Labelled {
    u32 label = kUnseen;
    u32 match = NameFilter::kNoMatch;
    u8 flaws = 0;
    bool follows_gap = false;
    // Overloads can share a frame. So its label holds only for addresses that end in these bits.
    u16 address_mask = 0;
    u16 address = 0;
  };

  // This is how far the stack has been built.
  struct Top {
    u32* next = nullptr;
    u8 flaws = 0;
  };

  void start(Labelled comm, size_t most_labels);
  void push(const Labelled& known, Top& top);
  const Labelled& label_entry(const StackEntry& entry);
  const Labelled& label_new_entry(const StackEntry& entry);
  Labelled label_name(std::string_view name);
  const Labelled& label_mark(std::string_view mark, Labelled& known);
  Labelled label_comm(std::string_view comm);

  StackShape shape_;
  Labels& labels_;
  NameFilter& filter_;

  std::vector<Labelled> frames_;      // by Frame::id
  HashMap<u64, Labelled> namesakes_;  // by Frame::id and address
  StringMap<Labelled> names_;
  StringMap<Labelled> comms_;
  Labelled gap_;
  Labelled cut_;

  std::vector<u32> stack_;  // It only grows.
  std::vector<u32> matches_;
  Top top_;
};

}  // namespace perfpipe::profile
