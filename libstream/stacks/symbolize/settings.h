#pragma once

#include <string>

#include "code/objects/finder.h"

namespace perfpipe::symbolize {

struct Settings {
  objects::SearchPaths paths;
  objects::NameStyle style;
  std::string kallsyms;
  std::string vmlinux;
  bool ids_on_all_frames = false;
  bool merge = false;
};

}  // namespace perfpipe::symbolize
