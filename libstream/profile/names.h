// Every view calls frames by these names, and marks their kinds as FlameGraph does.
#pragma once

#include <string>

#include "event/frame.h"

namespace perfpipe::profile {

inline constexpr std::string_view kUnknown = "[unknown]";
inline constexpr std::string_view kTruncated = "[truncated]";
inline constexpr std::string_view kGap = "[gap]";
inline constexpr std::string_view kBlocked = "[blocked]";
inline constexpr std::string_view kRunnable = "[runnable]";

enum class FrameKind : u8 { kUser, kKernel, kInlined, kJit };

FrameKind kind_of(const Frame& frame);

// The name looks like "libz.so.1" or "[kernel.kallsyms]", and is kUnknown with no map.
std::string_view object_name(const Frame& frame);
// A frame without a symbol is "[libz.so.1+0x3a40]", or "[libz.so.1]" if its function has no bounds.
// A doubtful name ends in "?".
std::string frame_name(const Frame& frame);

// The marks are "_[k]", "_[i]" and "_[j]". User code has none.
std::string_view mark_of(FrameKind kind);

struct MarkedName {
  std::string_view name;
  FrameKind kind;

  static MarkedName parse(std::string_view text);
  Frame frame() const;
};

}  // namespace perfpipe::profile
