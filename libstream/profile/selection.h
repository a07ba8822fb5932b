#pragma once

#include <string>
#include <vector>

#include "profile/pattern.h"
#include "profile/task_keys.h"
#include "profile/time_selection.h"

namespace perfpipe::profile {

// A sample counts if it passes every list that is not empty, by matching any entry of it.
struct Selection {
  struct Wanted {
    std::vector<i32> numbers;
    std::vector<std::string> names;

    // The list has commas between names, or is one name that has commas in it.
    void add_names(const std::string& list);
    bool is_empty() const { return numbers.empty() && names.empty(); }
    bool has(const TaskKey::Value& value) const;
  };

  std::array<Wanted, kTaskKeys.size()> tasks;  // by their place in that table
  TimeSelection times;
  std::vector<Pattern> focus;
  std::vector<Pattern> ignore;

  bool admits_thread(const Sample& sample) const;
  bool admits_comm(std::string_view comm) const;
};

// This throws the UsageError for an option that needs the time of a sample that has none.
[[noreturn]] void throw_needs_time(std::string_view option, bool is_merged);

}  // namespace perfpipe::profile
