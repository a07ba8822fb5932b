#include "profile/selection.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace perfpipe::profile {

void Selection::Wanted::add_names(const std::string& list) {
  names.push_back(list);
  for (const std::string_view name : split(list, ',')) names.emplace_back(name);
}

bool Selection::Wanted::has(const TaskKey::Value& value) const {
  if (const auto* number = std::get_if<i32>(&value))
    return std::ranges::count(numbers, *number) != 0;
  const auto* name = std::get_if<std::string_view>(&value);
  return name != nullptr && std::ranges::count(names, *name) != 0;
}

bool Selection::admits_thread(const Sample& sample) const {
  for (size_t key = 0; key < tasks.size(); ++key) {
    if (!tasks[key].is_empty() && !tasks[key].has(kTaskKeys[key].of(sample))) return false;
  }
  return true;
}

bool Selection::admits_comm(std::string_view comm) const {
  const Wanted& comms = tasks[kCommKey - kTaskKeys.data()];
  return comms.is_empty() || comms.has(comm);
}

void throw_needs_time(std::string_view option, bool is_merged) {
  throw UsageError(
      "{} needs each sample's time, {}", option,
      is_merged ? "which merged input lacks; run psym without --merge" : "which this input lacks");
}

}  // namespace perfpipe::profile
