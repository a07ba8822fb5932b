// What psym tells a user about each way in which a stack can fall short.
#pragma once

#include <string>

#include "base/types.h"

namespace perfpipe::symbolize {

enum class Cause : u8 {
  // These cut a stack short.
  kCopyEnded,
  kDeeperThanAnyCopy,
  kUntouchedPage,
  kChainLost,
  kNoChain,
  kOtherStack,
  kNoWayOn,
  kFileNotAtHand,
  kGeneratedCode,
  kChainBroke,
  kChainBrokeWithNoCopy,
  kChainLimit,
  kChainEnded,
  kOtherArchitecture,
  kSkidCut,
  kEarlierCut,
  // These leave a gap in it.
  kFramelessLeaf,
  kFramelessByDesign,
  kNoFramePointer,
  kCrossedByFramePointer,
  kJumpsOut,
  kCallback,
  kSkidGap,
  kEarlierGap,
};
inline constexpr size_t kCauseCount = static_cast<size_t>(Cause::kEarlierGap) + 1;

inline bool leaves_gap(Cause cause) { return cause >= Cause::kFramelessLeaf; }

// Each says what happened, and then what would help, if anything would.
std::string_view advice_on(Cause cause);
std::string advice_on_unnamed(std::string_view why, bool is_from_pcap_rec);

}  // namespace perfpipe::symbolize
