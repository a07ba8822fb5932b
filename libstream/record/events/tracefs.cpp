#include "record/events/tracefs.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <unistd.h>

#include <algorithm>

#include "base/error.h"
#include "base/fd.h"
#include "base/text.h"
#include "record/host/system.h"

namespace perfpipe::recorder {
namespace {

std::vector<std::string> names_matching(const std::string& folder, const std::string& pattern) {
  std::vector<std::string> names = names_in(folder);
  std::erase_if(names, [&](const std::string& name) {
    return fnmatch(pattern.c_str(), name.c_str(), 0) != 0;
  });
  return names;
}

[[noreturn]] void throw_unreadable(const std::string& path) {
  throw Error("cannot read {}: {}; tracepoints need root, or tracefs mounted with gid=YOUR_GROUP",
              path, errno_text());
}

}  // namespace

Tracefs Tracefs::mounted() {
  if (auto folder = mount_point("tracefs")) return Tracefs(std::move(*folder));
  const auto debugfs = mount_point("debugfs");
  return Tracefs(debugfs ? *debugfs + "/tracing" : "");
}

std::vector<std::string> Tracefs::find(const std::string& system, const std::string& name) const {
  if (folder_.empty()) {
    throw Error(
        "tracepoints need tracefs, which is not mounted: as root, run "
        "`mount -t tracefs nodev /sys/kernel/tracing`");
  }
  const std::string events = folder_ + "/events/";
  if (faccessat(AT_FDCWD, events.c_str(), R_OK | X_OK, AT_EACCESS) != 0) throw_unreadable(events);
  std::vector<std::string> found;
  for (const std::string& each_system : names_matching(events, system)) {
    for (const std::string& each_name : names_matching(events + each_system, name)) {
      std::string tracepoint = fmt::format("{}/{}", each_system, each_name);
      const std::string id_file = fmt::format("{}{}/id", events, tracepoint);
      if (faccessat(AT_FDCWD, id_file.c_str(), F_OK, AT_EACCESS) == 0) {
        found.push_back(std::move(tracepoint));
      }
    }
  }
  return found;
}

u64 Tracefs::id_of(const std::string& tracepoint) const {
  const auto id = parse_number<u64>(trimmed(read(fmt::format("events/{}/id", tracepoint))));
  if (!id) throw Error("tracefs gives no number for {}", tracepoint);
  return *id;
}

perfdata::TracingData Tracefs::describe(std::vector<std::string> tracepoints) const {
  perfdata::TracingData data{.header_page = read("events/header_page"),
                             .header_event = read("events/header_event"),
                             .printk_formats = read_file(folder_ + "/printk_formats").value_or(""),
                             .systems = {}};
  std::ranges::sort(tracepoints);
  tracepoints.erase(std::unique(tracepoints.begin(), tracepoints.end()), tracepoints.end());
  for (const std::string& tracepoint : tracepoints) {
    const std::string system = tracepoint.substr(0, tracepoint.find('/'));
    if (data.systems.empty() || data.systems.back().name != system) {
      data.systems.push_back({system, {}});
    }
    data.systems.back().formats.push_back(read(fmt::format("events/{}/format", tracepoint)));
  }
  return data;
}

std::string Tracefs::read(const std::string& path) const {
  const std::string whole_path = fmt::format("{}/{}", folder_, path);
  std::optional<std::string> text = read_file(whole_path);
  if (!text) throw_unreadable(whole_path);
  return std::move(*text);
}

}  // namespace perfpipe::recorder
