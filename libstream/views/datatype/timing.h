// The event decides how a sample's ip, address and registers relate to the access.
#pragma once

#include "event/record.h"
#include "event/sample.h"

namespace perfpipe::datatype {

enum class Timing : u8 {
  kNone,        // the sample is not about an access
  kFault,       // ip, address and registers are those of the access
  kPrecise,     // ip and address are; the registers were read later
  kOneLate,     // the address is; ip is the next instruction, and the registers were read later
  kTimer,       // ip and registers are those after the access; there is no address
  kWatchpoint,  // as for a timer, and the address is the watched one
};

inline constexpr std::string_view kLateBlame =
    "This event blames the instruction after the slow one";

inline bool is_exact(Timing timing) {
  return timing == Timing::kFault || timing == Timing::kPrecise;
}

struct EventKind {
  Timing timing = Timing::kNone;
  u32 watched_bytes = 1;
};

// An event is judged by its attr or, if a filter has dropped that and `attr` is null, by its name.
EventKind event_kind(const Sample& sample, const EventAttr* attr);

}  // namespace perfpipe::datatype
