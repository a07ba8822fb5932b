#pragma once

#include <span>
#include <vector>

#include "profile/interner.h"

namespace perfpipe::history {

// A book numbers distinct stacks. Each is a list of JSON objects, which are numbered too: first the
// thread's name and the marks of the whole stack, and then the frames, innermost first.
class StackBook {
 public:
  u32 add_object(std::string_view json);
  u32 add_stack(std::span<const u32> objects);
  u32 copy_stack(const StackBook& from, u32 stack);

  u32 object_count() const { return objects_.size(); }
  u32 stack_count() const { return stacks_.size(); }
  std::string_view object(u32 number) const { return objects_[number]; }
  std::span<const u32> stack(u32 number) const;
  // The id follows from the stack's text, so every host gives the same stack the same id.
  Fingerprint id_of(u32 stack) const;

 private:
  profile::Interner objects_;
  std::vector<Fingerprint> object_ids_;
  profile::Interner stacks_;
};

}  // namespace perfpipe::history
