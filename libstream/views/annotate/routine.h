#pragma once

#include <functional>
#include <string>

#include "code/objects/binary.h"
#include "profile/function.h"

namespace perfpipe::annotate {

inline constexpr std::string_view kOnlyX86 = "only x86-64 is decoded";

// A routine is one piece of machine code: a function that is not inlined, in one build of its file.
struct Routine {
  profile::Function function;
  std::string path;                   // of its object
  objects::Binary* binary = nullptr;  // the file that ran, if it was found
  u64 start = 0;                      // in that file, or in memory if the code was generated
  u64 size = 0;                       // 0 if its bounds are not known
  std::string generated_code{};       // if it is x86-64, and a jitdump holds it
  std::string why{};                  // the reason that there is no code
  bool has_offsets = false;           // some inputs say only which function ran
  // The code of a kernel or a runtime is costly to find, so this is called only if it is shown.
  std::function<void(Routine&)> find_code{};
};

// A place is where a frame lies in a routine.
struct Place {
  u32 routine = 0;
  u64 offset = 0;          // for a caller, that of the call's last byte
  bool is_caller = false;  // if not, the offset is that of an instruction
  std::string inlined{};   // the name, if the frame is only that of a function inlined here
};

}  // namespace perfpipe::annotate
