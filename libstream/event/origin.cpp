#include "event/origin.h"

#include <sys/utsname.h>

#include "base/fd.h"

namespace perfpipe {
namespace {

bool is_kernel_image(CpuMode mode, const ObjectId& object) {
  return mode == CpuMode::kKernel && !object.build_id.empty() &&
         (object.path.starts_with("[kernel.kallsyms]") ||
          object.path.find("vmlinux") != std::string::npos);
}

std::optional<Origin::ClockPair> clock_pair(const Value& value) {
  const auto wall = value["wall_clock_ns"].to_u64();
  const auto recording = value["clockid_time_ns"].to_u64();
  if (!wall || !recording) return std::nullopt;
  return Origin::ClockPair{*wall, *recording, value["clockid"].to_i64().value_or(0)};
}

}  // namespace

void Origin::note(const Record& record) {
  if (record.type == "header") {
    *this = {};
  } else if (record.type == "feature") {
    const std::string_view name = record["name"].text();
    const Value& value = record["value"];
    if (name == "hostname") hostname = value.text();
    if (name == "osrelease") os_release = value.text();
    if (name == "arch") arch = value.text();
    if (name == "clock_data") clocks = clock_pair(value);
  } else if (record["path"].text().starts_with("[kernel.")) {
    const auto mapping = Mapping::from(record);
    if (mapping && is_kernel_image(mapping->mode, mapping->object)) {
      kernel_build_id = mapping->object.build_id;
    }
  }
  for (const BuildIdEntry& entry : BuildIdEntry::from(record)) {
    if (is_kernel_image(entry.mode, entry.object)) kernel_build_id = entry.object.build_id;
  }
}

std::optional<u64> Origin::wall_time(u64 time) const {
  if (!clocks) return std::nullopt;
  return clocks->wall + (time - clocks->recording);
}

bool Origin::is_this_host() const {
  utsname here{};
  uname(&here);
  // Names such as "localhost" are shared, so the kernel's release must agree too.
  return hostname == here.nodename && (arch.empty() || arch == here.machine) &&
         (os_release.empty() || os_release == here.release);
}

bool Origin::is_running_kernel() const {
  return kernel_build_id.matches(running_kernel_build_id());
}

BuildId running_kernel_build_id() {
  return BuildId::from_notes(read_file("/sys/kernel/notes").value_or(""));
}

}  // namespace perfpipe
