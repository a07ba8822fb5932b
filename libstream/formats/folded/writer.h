#pragma once

#include "event/losses.h"
#include "io/output.h"
#include "profile/labels.h"
#include "profile/stack_table.h"

namespace perfpipe::folded {

// This view tells frames apart by name, and writes `comm;root;…;leaf WEIGHT` lines.
class Writer final : public profile::Labels {
 public:
  // `annotate` adds the marks of kernel, inlined and JIT frames.
  Writer(io::Output& output, bool annotate) : output_(output), annotate_(annotate) {}

  u32 of_frame(const Frame& frame) override;
  u32 of_name(std::string_view name) override;
  u32 of_comm(std::string_view comm) override { return of_name(comm); }

  // Lines come in the order of `LC_ALL=C sort`, after a comment if there was damage. No stack may
  // be empty.
  void write(const profile::StackTable& stacks, const Losses& losses = {}) const;

 private:
  io::Output& output_;
  bool annotate_;
  profile::Interner names_;
};

}  // namespace perfpipe::folded
