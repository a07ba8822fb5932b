#pragma once

#include <string>
#include <vector>

#include "formats/perfdata/writer.h"

namespace perfpipe::recorder {

// tracefs describes the kernel's tracepoints, each called "system/name".
class Tracefs {
 public:
  // An empty `folder` means that tracefs is not mounted.
  explicit Tracefs(std::string folder) : folder_(std::move(folder)) {}
  static Tracefs mounted();

  // The arguments are shell patterns. It throws Error, with the remedy, if tracefs is out of reach.
  std::vector<std::string> find(const std::string& system, const std::string& name) const;
  u64 id_of(const std::string& tracepoint) const;
  perfdata::TracingData describe(std::vector<std::string> tracepoints) const;

 private:
  std::string read(const std::string& path) const;

  std::string folder_;
};

}  // namespace perfpipe::recorder
