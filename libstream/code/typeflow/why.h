#pragma once

#include "base/types.h"

namespace perfpipe::typeflow {

// These reasons for an access to have no type are in the order in which the steps can fail.
enum class Why : u8 {
  kNone,
  kNotDataEvent,
  kOtherArchitecture,
  kKernel,
  kNoObject,
  kNoFile,
  kNoDebugInfo,
  kUndecodable,
  kInstructionFetch,
  kAmbiguousPredecessor,
  kNoMemoryOperand,
  kStackOperation,
  kAddressMismatch,
  kUnnamedData,
  kNoVariable,
  kBadOffset,
  kMisfit,
  kUnknownIndex,
  kAmbiguous,
};
inline constexpr size_t kWhyCount = static_cast<size_t>(Why::kAmbiguous) + 1;

}  // namespace perfpipe::typeflow
