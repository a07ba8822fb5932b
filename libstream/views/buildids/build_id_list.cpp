#include "views/buildids/build_id_list.h"

#include <filesystem>

#include "base/hash.h"
#include "base/text.h"
#include "code/objects/search_paths.h"
#include "formats/ndjson/writer.h"

namespace perfpipe::buildids {
namespace {

bool is_present(const std::string& path) {
  std::error_code error;
  return std::filesystem::exists(std::filesystem::symlink_status(path, error));
}

std::string on_one_line(std::string_view path) {
  std::string line;
  for (const char byte : path) line += byte == '\n' ? "\\x0a" : std::string(1, byte);
  return line;
}

}  // namespace

void write_build_ids(std::span<const Item> items, ListFormat format, const std::string& root,
                     io::Output& output, const Log& log) {
  const bool has_rpm_links = is_present(root + "/usr/lib/.build-id");
  if (format == ListFormat::kAutomatic) {
    const ListFormat keys = has_rpm_links ? ListFormat::kRpm : ListFormat::kIds;
    format = output.is_terminal() ? ListFormat::kTable : keys;
  }
  const bool shows_paths = format == ListFormat::kTable || format == ListFormat::kJson;
  ndjson::Writer json(output);
  HashSet<std::string> seen;
  for (const Item& item : items) {
    const std::string id = item.id.build_id.hex();
    const std::string& path = item.id.path;
    if (id.empty() || !seen.insert(shows_paths ? fmt::format("{} {}", id, path) : id).second)
      continue;
    if (format == ListFormat::kIds) {
      output.print("{}\n", id);
    } else if (format == ListFormat::kTable) {
      output.print("{} {}\n", id, output.is_terminal() ? printable(path) : on_one_line(path));
    } else if (format == ListFormat::kJson) {
      json.on_record(
          {"build_id", {{"build_id", id}, {"path", path}, {"mode", name_of(item.mode)}}});
    } else {
      // One argument that matches no package fails the whole of `debuginfo-install`. On a host
      // without the links, the keys are for another, and only the kernel's own images are sure to.
      const std::string link = "/usr/lib/" + objects::build_id_path(item.id.build_id);
      if (has_rpm_links ? is_present(root + link) : !path.starts_with('[')) {
        output.print("{}\n", link);
      } else {
        log.say("no package owns {} ({})", path, id);
      }
    }
  }
}

}  // namespace perfpipe::buildids
