// A row of this table gives every view an option that chooses samples, and a key to sort them by.
#pragma once

#include <array>
#include <variant>

#include "event/sample.h"

namespace perfpipe::profile {

// A task key is something that is known of where a sample ran.
struct TaskKey {
  using Value = std::variant<std::monostate, i32, std::string_view>;

  std::string_view name;
  std::string_view heading;
  std::string_view noun;  // for what an input may lack
  std::string_view option;
  std::string_view metavar;
  std::string_view help;
  bool is_number;
  Value (*of)(const Sample&);

  static Value id(i32 number) { return number < 0 ? Value() : Value(number); }
  static Value text(std::string_view name) { return name.empty() ? Value() : Value(name); }
};

inline constexpr std::array<TaskKey, 7> kTaskKeys = {{
    {"comm", "Command", "names of threads", "-c,--comm,--comms", "NAME,...",
     "Keep only threads of these names", false,
     [](const Sample& sample) { return TaskKey::Value(sample.comm.value_or("")); }},
    {"pid", "Pid", "process ids", "--pid", "PID,...", "Keep only these processes", true,
     [](const Sample& sample) { return TaskKey::id(sample.pid); }},
    {"tid", "Tid", "thread ids", "--tid", "TID,...", "Keep only these threads", true,
     [](const Sample& sample) { return TaskKey::id(sample.tid); }},
    {"cpu", "CPU", "CPU numbers (see pcap-rec --sample-cpu)", "-C,--cpu", "CPU,...",
     "Keep only what ran on these CPUs", true,
     [](const Sample& sample) { return TaskKey::id(static_cast<i32>(sample.cpu.value_or(~0U))); }},
    {"cgroup", "Cgroup", "cgroups", "--cgroup", "PATH,...", "Keep only these cgroups", false,
     [](const Sample& sample) { return TaskKey::text(sample.cgroup_path); }},
    {"unit", "Unit", "systemd units", "--systemd-unit", "UNIT,...", "Keep only these systemd units",
     false, [](const Sample& sample) { return TaskKey::text(sample.unit); }},
    {"container", "Container", "containers", "--container", "ID,...", "Keep only these containers",
     false, [](const Sample& sample) { return TaskKey::text(sample.container); }},
}};

// This is the only one that folded text has.
inline constexpr const TaskKey* kCommKey = kTaskKeys.data();

}  // namespace perfpipe::profile
