// The events that the kernel knows on every machine, by perf's names.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/types.h"

namespace perfpipe::capture {

struct GenericEvent {
  std::string name;
  u32 type = 0;
  u64 config = 0;
};

// Hardware, cache and software events, each under its usual name.
std::vector<GenericEvent> generic_events();
// Also knows the short names, such as "cs", and all spellings of cache events.
std::optional<GenericEvent> find_generic_event(std::string_view name);

}  // namespace perfpipe::capture
