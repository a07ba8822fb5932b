#pragma once

#include "fold/labels.h"
#include "fold/stack_table.h"
#include "io/output.h"

namespace perfpipe::fold {

// The view that tells frames apart by name, and writes `comm;root;…;leaf WEIGHT` lines.
class FoldedWriter final : public Labels {
 public:
  // `annotate` adds the marks of kernel, inlined and JIT frames.
  FoldedWriter(io::Output& output, bool annotate) : output_(output), annotate_(annotate) {}

  u32 of_frame(const Frame& frame) override;
  u32 of_name(std::string_view name) override;
  u32 of_comm(std::string_view comm) override { return of_name(comm); }

  // Lines come in the order of `LC_ALL=C sort`. No stack may be empty.
  void write(const StackTable& stacks) const;

 private:
  io::Output& output_;
  bool annotate_;
  Interner names_;
};

}  // namespace perfpipe::fold
