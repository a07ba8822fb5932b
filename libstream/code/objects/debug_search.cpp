#include "code/objects/debug_search.h"

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/text.h"
#include "code/elf/debug_link.h"

namespace perfpipe::objects {
namespace {

constexpr std::string_view kSystemTree = "/usr/lib/debug";

std::string folder_of(const std::string& path) { return std::filesystem::path(path).parent_path(); }

// Relative links start from where a file really is, and build-id trees hold symbolic links.
std::string real_folder_of(const std::string& path) {
  std::error_code error;
  const std::filesystem::path real = std::filesystem::canonical(path, error);
  return folder_of(error ? path : real.string());
}

void add_new(std::vector<std::string>& paths, std::string path) {
  if (std::find(paths.begin(), paths.end(), path) == paths.end()) paths.push_back(std::move(path));
}

std::string other_id(const elf::File& file) {
  return file.build_id().empty() ? "refused: it has no build id"
                                 : "refused: its build id is " + file.build_id().hex();
}

}  // namespace

bool was_downloaded(const elf::File& file) {
  const std::optional<std::string> cached = Debuginfod::cached_debug_file(file.build_id());
  return cached && folder_of(*cached) == folder_of(file.path());
}

std::vector<std::string> DebugSearch::roots(const Home& home) const {
  std::vector<std::string> roots;
  for (const std::string& root : {paths_.symfs, home.root}) {
    if (!root.empty()) roots.push_back(root);
  }
  roots.emplace_back();
  return roots;
}

std::vector<std::string> DebugSearch::paths_by_id(const BuildId& id, const Home& home) const {
  if (id.empty()) return {};
  std::vector<std::string> paths;
  const std::vector<std::string> places = paths_.build_id_places(id, home.root);
  for (const std::string& place : places) {
    paths.push_back(place + ".debug");
    paths.push_back(place + "/debug");
  }
  if (home.path.starts_with('/')) {
    for (const std::string& root : roots(home)) {
      paths.push_back(fmt::format("{}{}{}.debug", root, kSystemTree, home.path));
      paths.push_back(fmt::format("{}{}{}", root, kSystemTree, home.path));
      paths.push_back(fmt::format("{}{}.debug", root, home.path));
    }
    for (const std::string& folder : paths_.debug_dirs) {
      for (const std::string& path : {home.path, fmt::format("/{}", base_name(home.path))}) {
        add_new(paths, fmt::format("{}{}.debug", folder, path));
        add_new(paths, folder + path);
      }
    }
  }
  if (auto cached = Debuginfod::cached_debug_file(unpadded_forms(id).back()))
    paths.push_back(std::move(*cached));
  // A copy that was kept of the binary may date from before it was stripped.
  for (const std::string& place : places) paths.push_back(place + "/elf");
  if (auto kept = store_.find({home.path, id, std::nullopt}, Origin(), std::nullopt)) {
    paths.push_back(std::move(*kept));
  }
  return paths;
}

std::vector<std::string> DebugSearch::paths_by_link(std::string_view name, const elf::File& binary,
                                                    const Home& home) const {
  const std::string folder = folder_of(home.path);
  std::vector<std::string> folders = {folder_of(binary.path())};
  for (const std::string& root : roots(home)) {
    add_new(folders, root + folder);
    add_new(folders, root + folder + "/.debug");
    add_new(folders, fmt::format("{}{}{}", root, kSystemTree, folder));
  }
  for (const std::string& tree : paths_.debug_dirs) {
    add_new(folders, tree);
    add_new(folders, tree + folder);
  }
  std::vector<std::string> paths;
  paths.reserve(folders.size() + 1);
  for (const std::string& each : folders) paths.push_back(fmt::format("{}/{}", each, name));
  // A debug file lies beside a collected binary, which may have no build id to be found by.
  if (base_name(binary.path()) == "elf") paths.push_back(folders.front() + "/debug");
  return paths;
}

std::unique_ptr<elf::File> DebugSearch::separate_file(const elf::File& binary,
                                                      const Home& home) const {
  const BuildId& id = binary.build_id();
  const auto link = elf::DebugLink::in(binary);
  std::vector<std::string> paths = paths_by_id(id, home);
  if (link) {
    for (std::string& path : paths_by_link(link->name, binary, home)) add_new(paths, path);
  }
  std::erase(paths, binary.path());
  std::unique_ptr<elf::File> symbols_only;
  for (const std::string& path : paths) {
    std::unique_ptr<elf::File> file = open(path, home);
    if (!file) continue;
    const bool have_ids = !id.empty() && !file->build_id().empty();
    if (have_ids ? file->build_id() != id : !link) {
      explain(home, path, other_id(*file));
    } else if (!binary.has_same_text(*file)) {
      explain(home, path, "refused: it is of another program with the same build id");
    } else if (!have_ids && !link->has_same_crc(*file)) {
      explain(home, path, "refused: its CRC is not the one in .gnu_debuglink");
    } else if (file->has_debug_info()) {
      explain(home, path, "used for debug info");
      return file;
    } else if (file->has_symtab() && !binary.has_symtab() && !symbols_only) {
      explain(home, path, "used for symbols, unless a file with DWARF follows");
      symbols_only = std::move(file);
    } else {
      explain(home, path, "passed over: it adds nothing");
    }
  }
  return symbols_only;
}

std::unique_ptr<elf::File> DebugSearch::separate_file(const BuildId& id, const Home& home) const {
  for (const std::string& path : paths_by_id(id, home)) {
    std::unique_ptr<elf::File> file = open(path, home);
    if (!file) continue;
    const bool is_right = id.matches(file->build_id());
    explain(home, path, is_right ? "used in place of the binary" : other_id(*file));
    if (is_right) return file;
  }
  return nullptr;
}

std::unique_ptr<elf::File> DebugSearch::shared_file(const elf::File& debug_file, const Home& home) {
  const auto link = elf::SharedLink::in(debug_file);
  if (!link) return nullptr;
  std::vector<std::string> paths = paths_by_id(link->id, {"", home.root});
  std::vector<std::string> folders = {real_folder_of(debug_file.path())};
  for (const std::string& root : roots(home)) {
    add_new(folders, root + folder_of(home.path));
    if (link->path.starts_with('/')) add_new(paths, fmt::format("{}{}", root, link->path));
  }
  for (const std::string& tree : paths_.debug_dirs) {
    add_new(folders, tree);
    if (link->path.starts_with(kSystemTree)) {
      add_new(paths, fmt::format("{}{}", tree, link->path.substr(kSystemTree.size())));
    }
  }
  for (const std::string& folder : folders) {
    if (!link->path.starts_with('/')) add_new(paths, fmt::format("{}/{}", folder, link->path));
    add_new(paths, fmt::format("{}/{}", folder, base_name(link->path)));
  }
  for (const std::string& path : paths) {
    std::unique_ptr<elf::File> file = open(path, home);
    if (!file) continue;
    const bool is_right = link->leads_to(*file);
    explain(home, path, is_right ? "used for shared debug info" : other_id(*file));
    if (is_right) return file;
  }
  if (!was_downloaded(debug_file)) return nullptr;
  return download(Download::kDebugFile, link->id, std::string(link->path));
}

std::vector<std::unique_ptr<elf::File>> DebugSearch::packages(const elf::File& debug_file,
                                                              const Home& home) const {
  if (debug_file.section(".debug_addr") == nullptr) return {};
  std::vector<std::string> paths = {debug_file.path() + ".dwp"};
  // One that was collected lies beside "elf" or "debug".
  add_new(paths, folder_of(debug_file.path()) + "/dwp");
  add_new(paths, std::filesystem::path(debug_file.path()).replace_extension("dwp"));
  for (std::string& path :
       paths_by_link(fmt::format("{}.dwp", base_name(home.path)), debug_file, home)) {
    add_new(paths, std::move(path));
  }
  for (const std::string& place : paths_.build_id_places(debug_file.build_id(), home.root)) {
    add_new(paths, place + ".dwp");
    add_new(paths, place + "/dwp");
  }
  std::vector<std::unique_ptr<elf::File>> packages;
  for (const std::string& path : paths) {
    std::unique_ptr<elf::File> file = open(path, home);
    if (!file || file->section(".debug_cu_index") == nullptr) continue;
    explain(home, path, "used for those split units whose ids it has");
    packages.push_back(std::move(file));
  }
  return packages;
}

std::unique_ptr<elf::File> DebugSearch::download(Download what, const BuildId& id,
                                                 const std::string& name) {
  if (!paths_.use_debuginfod) return nullptr;
  const Home home{name, ""};
  const auto path = debuginfod_.fetch(what, unpadded_forms(id).back(), name);
  std::unique_ptr<elf::File> file = path ? open(*path, home) : nullptr;
  if (!file) return nullptr;
  const bool is_right = id.matches(file->build_id());
  explain(home, *path, is_right ? "used, from debuginfod" : other_id(*file));
  return is_right ? std::move(file) : nullptr;
}

std::unique_ptr<elf::File> DebugSearch::open(const std::string& path, const Home& home) const {
  Fd fd = open_regular_file(path);
  if (!fd) {
    explain(home, path, errno == EINVAL ? "not a regular file" : errno_text());
    return nullptr;
  }
  std::unique_ptr<elf::File> file = elf::File::open(std::move(fd), path);
  if (!file) explain(home, path, "refused: not ELF, or cut short");
  return file;
}

void DebugSearch::explain(const Home& home, const std::string& path,
                          std::string_view verdict) const {
  log_.debug(Topic::kSymbols, "{}: debug file {}: {}", home.path, path, verdict);
}

}  // namespace perfpipe::objects
