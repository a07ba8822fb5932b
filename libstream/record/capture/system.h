// What /proc and /sys say about the machine.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/types.h"

namespace perfpipe::capture {

// Sorted, without repeats.
using CpuList = std::vector<int>;

// Such as "0,4-7".
std::optional<CpuList> parse_cpu_list(std::string_view text);
CpuList online_cpus();
// An empty list stands for all CPUs.
bool includes(const CpuList& cpus, int cpu);

// Without the line ending; empty if the file cannot be read.
std::string read_value(const std::string& path);
// The value in a text of "Name: value" lines; empty if there is none.
std::string_view field_of(std::string_view text, std::string_view name);
// Sorted. Empty if the folder cannot be read.
std::vector<std::string> names_in(const std::string& folder);

// The sysctl kernel.NAME.
std::optional<i64> kernel_setting(std::string_view name);

// Where a file system of this type is mounted, with this mount option if one is given.
std::optional<std::string> mount_point(std::string_view type, std::string_view option = {});

}  // namespace perfpipe::capture
