#pragma once

#include "event/record.h"
#include "event/sample.h"

namespace perfpipe::profile {

// A view tells stacks apart by the labels that it gives: those with equal labels are added up. It
// is asked once about each distinct frame and name, and must copy what it keeps of them.
class Labels {
 public:
  virtual ~Labels() = default;

  virtual u32 of_frame(const Frame& frame) = 0;
  // A view that tells apart functions of one name needs the address too: see function.h.
  virtual u32 of_entry(const StackEntry& entry) { return of_frame(*entry.frame); }
  // Folded input gives only a frame's name, which may end in a mark such as "_[k]".
  virtual u32 of_name(std::string_view name) = 0;
  virtual u32 of_comm(std::string_view comm) = 0;
  // With AggregatorOptions::keep_task, this is asked about every sample in place of of_comm.
  virtual u32 of_task(const Sample& sample) { return of_comm(sample.comm.value_or("")); }
  // A view may also learn from the records between the samples.
  virtual void note(const Record& /*record*/) {}
};

}  // namespace perfpipe::profile
