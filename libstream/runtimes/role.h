#pragma once

#include "event/frame.h"

namespace perfpipe::runtimes {

// What a frame is to someone who wrote a program for a runtime.
enum class Role : u8 {
  kManaged,   // a function of theirs, or a frame that stands for one
  kDispatch,  // the runtime, as it gets from one such function to the next
  kRuntime,   // the rest of the runtime, with its built-in functions
  kStartUp,   // the C library, as it starts a process or thread
  kNative,
};

// This is for physical frames.
Role role_of(const Frame& frame);

}  // namespace perfpipe::runtimes
