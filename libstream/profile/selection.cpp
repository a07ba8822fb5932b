#include "profile/selection.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace perfpipe::profile {
namespace {

template <class T, class Wanted>
bool is_empty_or_has(const std::vector<T>& list, const Wanted& wanted) {
  return list.empty() || std::find(list.begin(), list.end(), wanted) != list.end();
}

}  // namespace

void Selection::add_comms(const std::string& list) {
  comms.push_back(list);
  for (const std::string_view comm : split(list, ',')) comms.emplace_back(comm);
}

bool Selection::admits_thread(const Sample& sample) const {
  return is_empty_or_has(pids, sample.pid) && is_empty_or_has(tids, sample.tid) &&
         admits_comm(sample.comm.value_or(""));
}

bool Selection::admits_comm(std::string_view comm) const { return is_empty_or_has(comms, comm); }

void throw_needs_time(std::string_view option, bool is_merged) {
  throw UsageError(
      "{} needs each sample's time, {}", option,
      is_merged ? "which merged input lacks; run psym without --merge" : "which this input lacks");
}

}  // namespace perfpipe::profile
