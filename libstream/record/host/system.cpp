#include "record/host/system.h"

#include <mntent.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <memory>
#include <set>

#include "base/error.h"
#include "base/fd.h"
#include "base/text.h"

namespace perfpipe::recorder {

std::optional<CpuList> parse_cpu_list(std::string_view text) {
  std::set<int> cpus;
  for (std::string_view range : split(text, ',')) {
    const bool is_range = range.find('-') != range.npos;
    const auto first = parse_number<u16>(trimmed(take_until(range, '-')));
    const auto last = is_range ? parse_number<u16>(trimmed(range)) : first;
    if (!first || !last || *first > *last) return std::nullopt;
    for (int cpu = *first; cpu <= *last; ++cpu) cpus.insert(cpu);
  }
  if (cpus.empty()) return std::nullopt;
  return CpuList(cpus.begin(), cpus.end());
}

CpuList online_cpus() {
  const std::string path = "/sys/devices/system/cpu/online";
  if (auto cpus = parse_cpu_list(read_value(path))) return *cpus;
  throw Error("cannot read {}: is sysfs mounted?", path);
}

CpuList present_cpus() {
  return parse_cpu_list(read_value("/sys/devices/system/cpu/present")).value_or(online_cpus());
}

bool includes(const CpuList& cpus, int cpu) {
  return cpus.empty() || std::ranges::binary_search(cpus, cpu);
}

std::string read_value(const std::string& path) {
  return std::string(trimmed(read_file(path).value_or("")));
}

std::string_view field_of(std::string_view text, std::string_view name) {
  while (!text.empty()) {
    std::string_view line = take_until(text, '\n');
    if (trimmed(take_until(line, ':')) == name) return trimmed(line);
  }
  return {};
}

std::vector<std::string> names_in(const std::string& folder) {
  std::vector<std::string> names;
  std::error_code error;  // a folder in /proc can vanish at any step
  for (std::filesystem::directory_iterator entry(folder, error); entry != end(entry);
       entry.increment(error)) {
    names.push_back(entry->path().filename());
  }
  std::ranges::sort(names);
  return names;
}

std::optional<i64> kernel_setting(std::string_view name) {
  return parse_number<i64>(read_value(fmt::format("/proc/sys/kernel/{}", name)));
}

std::optional<std::string> mount_point(std::string_view type, std::string_view option) {
  const std::unique_ptr<FILE, int (*)(FILE*)> mounts(setmntent("/proc/self/mounts", "re"),
                                                     endmntent);
  mntent mount{};
  std::array<char, 8192> texts;
  while (mounts && getmntent_r(mounts.get(), &mount, texts.data(), texts.size()) != nullptr) {
    if (type == mount.mnt_type &&
        (option.empty() || hasmntopt(&mount, std::string(option).c_str()) != nullptr)) {
      return mount.mnt_dir;
    }
  }
  return std::nullopt;
}

std::optional<std::string> cgroup_root() {
  const auto root = mount_point("cgroup", "perf_event");
  return root ? root : mount_point("cgroup2");
}

}  // namespace perfpipe::recorder
