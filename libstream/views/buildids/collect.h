#pragma once

#include <string>

#include "base/log.h"
#include "code/objects/finder.h"
#include "views/buildids/inventory.h"

namespace perfpipe::buildids {

bool has_debug_info(const Item& item, objects::Finder& finder);

// This copies what names an object's addresses into a folder that serves as a --debug-dir
// elsewhere. Each object gets a folder as in perf's cache, holding "elf", "vdso" or "kallsyms",
// perhaps "debug", and any .dwo files. A list of JIT code gets one holding "jit".
class Collector {
 public:
  Collector(std::string folder, objects::Finder& finder, const objects::SearchPaths& paths,
            const Log& log);

  // This says what cannot be found. It throws Error if the folder cannot be written.
  void collect(const Item& item);
  void report() const;

 private:
  void collect_archive(const std::string& source, const std::string& path);
  bool collect_kallsyms(const BuildId& kernel);
  void collect_jit_file(const Item& item);
  void collect_debug_files(objects::Binary& binary, const std::string& place);
  void collect_split_files(elf::File& debug_file, const std::string& place);
  void copy(const elf::File& file, const std::string& path);
  void write(const std::string& path, Bytes contents, bool is_private,
             const std::function<bool()>& has_changed = {});

  std::string folder_;
  objects::Finder& finder_;
  const objects::SearchPaths& paths_;
  const Log& log_;
  std::set<std::string> written_;
  u64 bytes_written_ = 0;
};

}  // namespace perfpipe::buildids
