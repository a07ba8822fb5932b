#pragma once

#include <string>

#include "event/frame.h"

namespace perfpipe::profile {

// This is what a user means by a function. Overloads, and static functions of different files, may
// have one name and one object. They differ in where they start, of which only the offset within
// the page is the same in every process.
struct Function {
  static constexpr u32 kPageMask = 0xfff;
  static constexpr std::string_view kInlinedSuffix = " (inlined)";

  std::string name;
  std::string object = {};        // empty if the input does not say
  std::optional<u32> start = {};  // within its page
  bool inlined = false;

  static Function of(const StackEntry& entry);
  static Function of_marked_name(std::string_view text);
  // Generated code moves when it is compiled again, and is still the same function.
  static bool has_start(const Frame& frame) {
    return frame.off && !frame.sym.empty() && !frame.inlined && !frame.jit;
  }

  // A table ends the names of namesakes with one of these: " @libz.so.1" or " @1a0".
  std::string object_suffix() const;
  std::string start_suffix() const;
  // Names that are shortened to the same text end in a hash of the whole: " #5c2e".
  static std::string name_suffix(std::string_view name);

  // Two functions are the same exactly if their keys are.
  std::string key() const;
};

}  // namespace perfpipe::profile
