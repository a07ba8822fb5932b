#pragma once

#include <memory>
#include <string>

#include "base/log.h"
#include "code/elf/file.h"
#include "code/objects/binary.h"
#include "code/objects/debuginfod.h"
#include "code/objects/search_paths.h"
#include "code/objects/store.h"

namespace perfpipe::objects {

bool was_downloaded(const elf::File& file);

// This finds the debug files that belong to a binary, and no others. Any thread may use it.
class DebugSearch {
 public:
  DebugSearch(const SearchPaths& paths, const Store& store, const Log& log)
      : paths_(paths), store_(store), log_(log), debuginfod_(log) {}

  // These find a local file with DWARF or else with symbols. The second serves a missing binary.
  std::unique_ptr<elf::File> separate_file(const elf::File& binary, const Home& home) const;
  std::unique_ptr<elf::File> separate_file(const BuildId& id, const Home& home) const;
  // dwz moves common DWARF to a shared file, which is downloaded only if `debug_file` was.
  std::unique_ptr<elf::File> shared_file(const elf::File& debug_file, const Home& home);
  // A package has no build id. Each of its units is checked by its own id when it is used.
  std::vector<std::unique_ptr<elf::File>> packages(const elf::File& debug_file,
                                                   const Home& home) const;
  std::unique_ptr<elf::File> download(Download what, const BuildId& id, const std::string& name);

 private:
  std::vector<std::string> roots(const Home& home) const;
  std::vector<std::string> paths_by_id(const BuildId& id, const Home& home) const;
  std::vector<std::string> paths_by_link(std::string_view name, const elf::File& binary,
                                         const Home& home) const;
  std::unique_ptr<elf::File> open(const std::string& path, const Home& home) const;
  void explain(const Home& home, const std::string& path, std::string_view verdict) const;

  const SearchPaths& paths_;
  const Store& store_;
  const Log& log_;
  Debuginfod debuginfod_;
};

}  // namespace perfpipe::objects
