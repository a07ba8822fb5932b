#pragma once

#include "process/table.h"
#include "stacks/symbolize/kernel_code.h"
#include "stacks/symbolize/user_code.h"

namespace perfpipe::symbolize {

// The recorded machine as of the latest record: its tasks, and the code at their addresses.
struct Machine {
  Machine(const Settings& settings, const Log& log);

  void note(const Record& record);

  Origin origin;
  BuildIdTable build_ids{origin};
  objects::Finder finder;
  SiteTable sites;
  UserCode user;
  KernelCode kernel;
  process::Table processes;
};

}  // namespace perfpipe::symbolize
