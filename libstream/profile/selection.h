#pragma once

#include <string>
#include <vector>

#include "event/sample.h"
#include "profile/pattern.h"
#include "profile/time_selection.h"

namespace perfpipe::profile {

// A sample counts if it passes every list that is not empty, by matching any entry of it.
struct Selection {
  std::vector<i32> pids;
  std::vector<i32> tids;
  std::vector<std::string> comms;
  TimeSelection times;
  std::vector<Pattern> focus;
  std::vector<Pattern> ignore;

  // The list has commas between names, or is one name that has commas in it.
  void add_comms(const std::string& list);

  bool admits_thread(const Sample& sample) const;
  bool admits_comm(std::string_view comm) const;
};

// This throws the UsageError for an option that needs the time of a sample that has none.
[[noreturn]] void throw_needs_time(std::string_view option, bool is_merged);

}  // namespace perfpipe::profile
