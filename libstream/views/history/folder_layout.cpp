#include "views/history/folder_layout.h"

#include <algorithm>

#include "base/text.h"
#include "views/history/entry_file.h"

namespace perfpipe::history {
namespace {

std::string day_name(u64 milliseconds) { return "day=" + utc_text(milliseconds).substr(0, 10); }
std::string hour_name(u64 milliseconds) { return "hour=" + utc_text(milliseconds).substr(11, 2); }

// Percent-encoding keeps a host's name one harmless part of a path. Long names may share a folder.
std::string host_name(std::string_view host) {
  constexpr size_t kMostBytes = 80;
  std::string name = "host=";
  for (const unsigned char byte : host.substr(0, kMostBytes)) {
    const bool is_plain = std::isalnum(byte) != 0 || byte == '-' || byte == '.' || byte == '_';
    name += is_plain ? std::string(1, byte) : fmt::format("%{:02X}", byte);
  }
  return name;
}

std::optional<StoredFile> stored_file(const fs::path& path) {
  const std::string name = path.filename();
  if (!name.ends_with(kEntrySuffix)) return std::nullopt;
  const auto parts =
      split(std::string_view(name).substr(0, name.size() - kEntrySuffix.size()), '-');
  if (parts.size() != 4) return std::nullopt;
  const auto start = parse_number<u64>(parts[0]);
  const auto place = parse_number<u64>(parts[3]);
  if (!start || !place) return std::nullopt;
  return StoredFile{*start, std::string(parts[1]), std::string(parts[2]), *place, path};
}

std::vector<fs::path> partitions_in(const fs::path& folder, std::string_view key) {
  std::vector<fs::path> children = children_of(folder);
  std::erase_if(children,
                [&](const fs::path& child) { return !child.filename().string().starts_with(key); });
  return children;
}

}  // namespace

std::string StoredFile::name() const {
  return fmt::format("{}-{}-{}-{}{}", start_ms, id, chain, place, kEntrySuffix);
}

fs::path hour_folder(const fs::path& root, const Entry& entry) {
  const u64 start = entry.window.start_ms;
  return root / day_name(start) / host_name(entry.labels.at(kHostLabel)) / hour_name(start);
}

std::vector<fs::path> children_of(const fs::path& folder) {
  std::error_code error;
  std::vector<fs::path> children;
  for (fs::directory_iterator child(folder, error), end; child != end; child.increment(error)) {
    children.push_back(child->path());
  }
  if (error && error != std::errc::no_such_file_or_directory &&
      error != std::errc::not_a_directory) {
    throw Error("cannot read {}: {}", folder.string(), error.message());
  }
  std::ranges::sort(children, {}, &fs::path::native);
  return children;
}

std::vector<Chain> chains_in(const fs::path& hour) {
  std::map<std::string, Chain> by_name;
  for (const fs::path& path : children_of(hour)) {
    if (const auto file = stored_file(path)) by_name[file->chain].push_back(*file);
  }
  std::vector<Chain> chains;
  for (auto& [name, chain] : by_name)
    std::ranges::sort(chains.emplace_back(std::move(chain)), {}, &StoredFile::place);
  return chains;
}

std::vector<fs::path> hour_folders(const fs::path& root, const Query& query) {
  const auto hosts = query.labels.find(kHostLabel);
  const auto is_wanted = [&](const fs::path& host) {
    return hosts == query.labels.end() ||
           std::ranges::count(hosts->second, host.filename().string(), host_name) != 0;
  };
  const std::string first = day_name(query.since_ms) + hour_name(query.since_ms);
  const std::string last = day_name(query.until_ms) + hour_name(query.until_ms);
  std::vector<fs::path> hours;
  for (const fs::path& day : partitions_in(root, "day=")) {
    const std::string name = day.filename();
    if (name < day_name(query.since_ms) || name > day_name(query.until_ms)) continue;
    for (const fs::path& host : partitions_in(day, "host=")) {
      if (!is_wanted(host)) continue;
      for (const fs::path& hour : partitions_in(host, "hour=")) {
        const std::string when = name + hour.filename().string();
        if (first <= when && when <= last) hours.push_back(hour);
      }
    }
  }
  return hours;
}

}  // namespace perfpipe::history
