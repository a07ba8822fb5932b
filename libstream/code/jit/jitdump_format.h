// The layout of a jitdump, for its reader and for the JVMTI agent that writes one.
#pragma once

#include "base/types.h"

namespace perfpipe::jit::dump {

inline constexpr u32 kMagic = 0x4a695444;
inline constexpr u64 kUsesCpuCounter = 1;  // a flag
// A writer may sign in the header's spare word.
inline constexpr u32 kWrittenByV8 = 0xdeadbeef;
inline constexpr u32 kWrittenByAgent = 0x70697065;

struct Header {
  u32 magic = kMagic;
  u32 version = 1;
  u32 size = sizeof(Header);
  u32 machine = 0;
  u32 writer = 0;
  u32 pid = 0;
  u64 time = 0;
  u64 flags = 0;
};

// Lines, unwind tables and inlines belong to the next load.
enum class Kind : u32 {
  kLoad = 0,
  kMove = 1,
  kLines = 2,
  kUnwind = 4,

  // The rest are the agent's own.
  // u64 address
  kUnload = 0x70700001,
  // u32 count of methods, each a name and a file with their NULs. Then ranges, up to the end:
  // u32 offset at which it ends, u32 depth, and for each frame from the innermost, u32 method,
  // line.
  kInlines = 0x70700002,
};

struct Prefix {
  Kind kind;
  u32 size;  // with the prefix
  u64 time;
};

}  // namespace perfpipe::jit::dump
