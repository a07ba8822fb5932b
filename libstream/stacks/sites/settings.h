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
};

}  // namespace perfpipe::sites
