// Generic events are those that the kernel knows on every machine. They go by perf's names.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/types.h"

namespace perfpipe::recorder {

struct GenericEvent {
  std::string name;
  u32 type = 0;
  u64 config = 0;
};

// Each hardware, cache and software event is listed under its usual name.
std::vector<GenericEvent> generic_events();
// This also knows the short names, such as "cs", and all spellings of cache events.
std::optional<GenericEvent> find_generic_event(std::string_view name);

}  // namespace perfpipe::recorder
