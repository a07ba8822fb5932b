// What frames are called in every view, and FlameGraph's marks for their kinds.
#pragma once

#include <string>

#include "event/frame.h"

namespace perfpipe::profile {

inline constexpr std::string_view kUnknown = "[unknown]";
inline constexpr std::string_view kTruncated = "[truncated]";

enum class FrameKind : u8 { kUser, kKernel, kInlined, kJit };

FrameKind kind_of(const Frame& frame);

// Such as "libz.so.1" or "[kernel.kallsyms]"; kUnknown with no map.
std::string_view object_name(const Frame& frame);
// The symbol, else the object's name in brackets.
std::string frame_name(const Frame& frame);

// "_[k]", "_[i]", "_[j]", or nothing for user code.
std::string_view mark_of(FrameKind kind);

struct MarkedName {
  std::string_view name;
  FrameKind kind;

  static MarkedName parse(std::string_view text);
};

}  // namespace perfpipe::profile
