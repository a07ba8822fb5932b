#pragma once

#include <string_view>

#include "base/types.h"

namespace perfpipe::datatype {

// Why a sample has no type, in the order in which the steps of the work can fail.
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
  kUnknownIndex,
  kAmbiguous,
};
inline constexpr size_t kWhyCount = static_cast<size_t>(Why::kAmbiguous) + 1;

struct Explanation {
  std::string_view name;  // the `why` of NDJSON
  std::string_view meaning;
  std::string_view remedy;  // empty if there is nothing that the user can do
};

const Explanation& explain(Why why);

}  // namespace perfpipe::datatype
