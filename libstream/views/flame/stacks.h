#pragma once

#include <vector>

#include "profile/names.h"
#include "profile/stack_table.h"

namespace perfpipe::flame {

// This collects the stacks of one flame graph. One that is not a comparison has only an "after".
class Stacks {
 public:
  enum class Side : u8 { kBefore, kAfter };

  struct Options {
    bool reverse = false;  // merge from the leaves
    bool compare = false;  // frames of one name are one frame, whatever their marks
  };

  explicit Stacks(Options options) : options_(options) {}

  void add(const profile::NamedStack& named, Side side);

  const Options& options() const { return options_; }
  u32 size() const { return after_.size(); }
  profile::Stack stack(u32 row) const { return after_.stack(row); }
  profile::Weight after(u32 row) const { return after_.weight(row); }
  profile::Weight before(u32 row) const {
    return row < before_.size() ? before_[row] : profile::Weight();
  }

  u32 label_count() const { return labels_.size(); }
  profile::MarkedName label(u32 id) const;

 private:
  static constexpr u32 kUnseen = ~u32{0};

  // One name in the input has two labels, since it may occur both in the kernel and outside it.
  struct NameLabels {
    u32 label = kUnseen;
    u32 label_in_kernel = kUnseen;
    bool enters_kernel = false;
  };

  u32 label_of(std::string_view text, bool& in_kernel);

  Options options_;
  StringMap<NameLabels> by_name_;
  profile::Interner labels_;  // each a name, then a byte for its kind
  profile::StackTable after_;
  std::vector<profile::Weight> before_;  // by row of after_
  std::vector<u32> stack_;
};

}  // namespace perfpipe::flame
