#pragma once

#include <string>

namespace perfpipe::profile {

// A hybrid CPU has one event for each type of core, and these form a family: "cycles:u" for
// "cpu_core/cycles/u" and "cpu_atom/cycles:u/". Any other event is its own family.
std::string family_of(std::string_view event);

// The bare name lacks modifiers and settings: "cpu-clock" for "cpu-clock:u", "cpu-clock/freq=99/".
std::string bare_name_of(std::string_view event);

// This is true for the whole name, the family and the bare name of either.
bool answers_to(std::string_view event, std::string_view name);

// Wall time is the time on a CPU, as a clock event samples it, and the waits in between.
inline constexpr std::string_view kWallEvent = "wall";
bool is_clock(std::string_view event);

}  // namespace perfpipe::profile
