#pragma once

#include <future>
#include <memory>

#include "base/hash.h"
#include "code/kernel/kallsyms.h"
#include "stacks/sites/settings.h"
#include "stacks/sites/watched_rules.h"

namespace perfpipe::sites {

// All that is loaded from files. It outlives recordings, so that each file is loaded once.
class Library {
 public:
  // Throws Error if a file that the user named cannot be used.
  Library(const Settings& settings, const Log& log);

  const Settings& settings() const { return settings_; }
  const Log& log() const { return log_; }
  objects::Finder& finder() { return finder_; }

  CodeRules& rules_of(objects::Binary& binary);
  // The file is read on a thread of its own, unless there is to be only one.
  std::shared_future<kernel::Kallsyms> load_kallsyms(const std::string& path);

 private:
  const Settings& settings_;
  const Log& log_;
  objects::Finder finder_;
  HashMap<objects::Binary*, std::unique_ptr<WatchedRules>> rules_;
  StringMap<std::shared_future<kernel::Kallsyms>> kallsyms_;
};

}  // namespace perfpipe::sites
