#pragma once

#include <vector>

#include "event/frame_store.h"
#include "event/sample.h"

namespace perfpipe::profile {

// Formats that know only functions carry our marks as frames, such as "[truncated]" and "[gap]".
// This turns them back into what they stand for.
class MarkLifter {
 public:
  explicit MarkLifter(FrameStore& frames) : frames_(frames) {}

  // Gives `sample` the stack without its marks. An empty one gets a frame that says so.
  void set_stack(Sample& sample, std::vector<StackEntry>& innermost_first);

 private:
  FrameStore& frames_;
  HashMap<const Frame*, const Frame*> with_gap_;
  const Frame* unknown_ = nullptr;
};

// This is the `why` of a frame that came to us without a name.
inline constexpr std::string_view kUnnamedInInput = "unnamed-in-input";

}  // namespace perfpipe::profile
