// These read the machine's properties from /proc and /sys.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/types.h"

namespace perfpipe::recorder {

// The list is sorted and has no repeats.
using CpuList = std::vector<int>;

// The text is like "0,4-7".
std::optional<CpuList> parse_cpu_list(std::string_view text);
CpuList online_cpus();
// These include the CPUs that could come online.
CpuList present_cpus();
// An empty list stands for all CPUs.
bool includes(const CpuList& cpus, int cpu);

// The value has no line ending, and is empty if the file cannot be read.
std::string read_value(const std::string& path);
// `text` has lines of "Name: value". A missing field is empty.
std::string_view field_of(std::string_view text, std::string_view name);
// The names are sorted. A folder that cannot be read has none.
std::vector<std::string> names_in(const std::string& folder);

// This reads the sysctl kernel.NAME.
std::optional<i64> kernel_setting(std::string_view name);

// If an option is given, the file system must be mounted with it.
std::optional<std::string> mount_point(std::string_view type, std::string_view option = {});
// This is where the hierarchy of cgroups that perf events go by is mounted.
std::optional<std::string> cgroup_root();

}  // namespace perfpipe::recorder
