#pragma once

#include <vector>

#include "formats/folded/folded_reader.h"
#include "profile/names.h"
#include "profile/stack_table.h"

namespace perfpipe::flame {

// Collects the stacks of one flame graph. A graph that is not a comparison has only an "after".
class FlameStacks {
 public:
  enum class Side : u8 { kBefore, kAfter };

  struct Options {
    bool reverse = false;  // merge from the leaves
    bool compare = false;  // frames of one name are one frame, whatever their marks
  };

  explicit FlameStacks(Options options) : options_(options) {}

  void add(const folded::FoldedLine& line, Side side);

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

  // What one name in the input stands for.
  struct Reading {
    u32 label = kUnseen;
    u32 label_in_kernel = kUnseen;
    bool enters_kernel = false;
  };

  u32 label_of(std::string_view text, bool& in_kernel);

  Options options_;
  profile::Interner texts_;
  std::vector<Reading> readings_;  // by number in texts_
  profile::Interner labels_;       // each a name, then a byte for its kind
  profile::StackTable after_;
  std::vector<profile::Weight> before_;  // by row of after_
  std::vector<u32> stack_;
};

}  // namespace perfpipe::flame
