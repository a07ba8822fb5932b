#include "record/host/procfs.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "base/fd.h"
#include "base/text.h"
#include "record/host/system.h"

namespace perfpipe::recorder {
namespace {

std::vector<i32> ids_in(const std::string& folder) {
  std::vector<i32> ids;
  for (const std::string& name : names_in(folder)) {
    if (const auto id = parse_number<i32>(name)) ids.push_back(*id);
  }
  std::ranges::sort(ids);
  return ids;
}

std::string recorded_path(std::string_view shown) {
  if (shown.empty() || shown.starts_with("[anon:")) return "//anon";
  std::string path(shown);
  constexpr std::string_view kLineBreak = "\\012";
  for (size_t at = 0; (at = path.find(kLineBreak, at)) != path.npos;) {
    path.replace(at, kLineBreak.size(), 1, '\n');
  }
  return path;
}

// "START-END rwxp OFFSET MAJOR:MINOR INODE   PATH"
std::optional<ProcMap> parse_map(i32 pid, std::string_view line) {
  const auto start = parse_hex(take_until(line, '-'));
  const auto end = parse_hex(take_until(line, ' '));
  const std::string_view access = take_until(line, ' ');
  const auto offset = parse_hex(take_until(line, ' '));
  const auto major = parse_number<u32>(take_until(line, ':'), 16);
  const auto minor = parse_number<u32>(take_until(line, ' '), 16);
  const auto inode = parse_number<u64>(take_until(line, ' '));
  if (!start || !end || access.size() != 4 || !offset || !major || !minor || !inode) return {};
  line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));

  ProcMap map;
  map.protection = (access[0] == 'r' ? PROT_READ : 0) | (access[1] == 'w' ? PROT_WRITE : 0) |
                   (access[2] == 'x' ? PROT_EXEC : 0);
  map.flags = access[3] == 's' ? MAP_SHARED : MAP_PRIVATE;
  map.mapping.pid = pid;
  map.mapping.start = *start;
  map.mapping.size = *end - *start;
  map.mapping.pgoff = *offset;
  map.mapping.executable = access[2] == 'x';
  map.mapping.object.path = recorded_path(line);
  if (*inode != 0) map.mapping.object.inode = Inode{*major, *minor, *inode, 0};
  return map;
}

}  // namespace

std::vector<i32> list_processes() { return ids_in("/proc"); }

std::vector<i32> list_threads(i32 pid) { return ids_in(fmt::format("/proc/{}/task", pid)); }

std::string read_proc(i32 task, std::string_view name) {
  return read_file(fmt::format("/proc/{}/{}", task, name)).value_or("");
}

std::optional<TaskStat> TaskStat::of(i32 task) {
  // This reads the task's own file, since the process's adds up the times of all its threads.
  return parse(read_proc(task, fmt::format("task/{}/stat", task)));
}

std::optional<TaskStat> TaskStat::parse(std::string_view text) {
  // The name may hold anything, parentheses too.
  const size_t open = text.find('(');
  const size_t close = text.rfind(") ");
  if (open == text.npos || close == text.npos) return std::nullopt;
  const std::vector<std::string_view> fields = split(text.substr(close + 2), ' ');
  constexpr size_t kState = 0, kParent = 1, kThreadCount = 17, kStartTicks = 19;
  if (fields.size() <= kStartTicks) return std::nullopt;
  const u64 tick = 1'000'000'000 / sysconf(_SC_CLK_TCK);
  return TaskStat{.comm = std::string(text.substr(open + 1, close - open - 1)),
                  .exited = fields[kState] == "Z" || fields[kState] == "X",
                  .parent = parse_number<i32>(fields[kParent]).value_or(0),
                  .thread_count = parse_number<u64>(fields[kThreadCount]).value_or(0),
                  .started = parse_number<u64>(fields[kStartTicks]).value_or(0) * tick};
}

std::optional<i32> process_of(i32 tid) {
  return parse_number<i32>(field_of(read_proc(tid, "status"), "Tgid"));
}

std::vector<i32> descendants_of(const std::set<i32>& parents, const std::set<i32>& skipped) {
  std::multimap<i32, i32> children;
  for (const i32 pid : list_processes()) {
    if (parents.contains(pid) || skipped.contains(pid)) continue;
    const auto stat = TaskStat::of(pid);
    if (stat && !stat->has_process_exited()) children.emplace(stat->parent, pid);
  }
  std::vector<i32> found(parents.begin(), parents.end());
  for (size_t next = 0; next < found.size(); ++next) {
    while (auto child = children.extract(found[next])) found.push_back(child.mapped());
  }
  found.erase(found.begin(), found.begin() + parents.size());
  return found;
}

std::vector<ProcMap> parse_maps(i32 pid, std::string_view text) {
  std::vector<ProcMap> maps;
  while (!text.empty()) {
    if (auto map = parse_map(pid, take_until(text, '\n'))) maps.push_back(std::move(*map));
  }
  return maps;
}

}  // namespace perfpipe::recorder
