// The field numbers of profile.proto, by message. Its ids start at 1.
#pragma once

#include "base/types.h"

namespace perfpipe::pprof {

namespace profile_field {
enum : u32 {
  kSampleType = 1,
  kSample,
  kMapping,
  kLocation,
  kFunction,
  kString,
  kTime = 9,
  kDuration,
  kPeriodType,
  kPeriod,
  kComment,
  kDefaultType,
  kDocumentation,
};
}
namespace type_field {
enum : u32 { kType = 1, kUnit };
}
namespace sample_field {
enum : u32 { kLocationId = 1, kValue, kLabel };
}
namespace label_field {
enum : u32 { kKey = 1, kString, kNumber };
}
namespace mapping_field {
enum : u32 {
  kId = 1,
  kMemoryStart,
  kMemoryLimit,
  kFileOffset,
  kFilename,
  kBuildId,
  kHasFunctions,
  kHasFilenames,
  kHasLineNumbers,
  kHasInlineFrames
};
}
namespace location_field {
enum : u32 { kId = 1, kMappingId, kAddress, kLine };
}
namespace line_field {
enum : u32 { kFunctionId = 1, kLine };
}
namespace function_field {
enum : u32 { kId = 1, kName, kSystemName, kFilename };
}

// The type that counts samples. With several events, each has its own: "cycles-samples".
inline constexpr std::string_view kCountType = "samples";

}  // namespace perfpipe::pprof
