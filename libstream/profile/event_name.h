#pragma once

#include <string>

namespace perfpipe::profile {

// The name that an event shares with its halves on other types of core: "cycles:u" for
// "cpu_core/cycles/u" and "cpu_atom/cycles:u/". Any other name is its own family.
std::string family_of(std::string_view event);

// Without modifiers and settings: "cpu-clock" for "cpu-clock:u" and "cpu-clock/freq=99/".
std::string bare_name_of(std::string_view event);

}  // namespace perfpipe::profile
