#pragma once

#include <string>

#include "code/objects/finder.h"

namespace perfpipe::sites {

// Where names come from, and how they read.
struct Settings {
  objects::SearchPaths paths;
  objects::NameStyle style;
  std::string kallsyms;
  std::string vmlinux;
  u64 threads = 1;  // that look for names, the caller's among them
};

}  // namespace perfpipe::sites
