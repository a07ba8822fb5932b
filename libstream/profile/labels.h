#pragma once

#include "event/frame.h"
#include "event/record.h"

namespace perfpipe::profile {

// How a view tells stacks apart: those with equal labels are added up. It is asked once about each
// distinct frame and name, however many samples hold it.
class Labels {
 public:
  virtual ~Labels() = default;

  virtual u32 of_frame(const Frame& frame) = 0;
  // For a frame of which only a name is known, perhaps with a mark: one from folded input, say.
  virtual u32 of_name(std::string_view name) = 0;
  virtual u32 of_comm(std::string_view comm) = 0;
  // Sees each record that is not a sample.
  virtual void note(const Record& /*record*/) {}
};

}  // namespace perfpipe::profile
