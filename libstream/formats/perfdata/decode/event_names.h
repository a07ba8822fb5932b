#pragma once

#include <map>
#include <string>

#include "formats/perfdata/event_table.h"

namespace perfpipe::perfdata {

// Collects the names that a recording gives its events. Each age of perf had its own way, and a
// name may come before or after its attr.
class EventNames {
 public:
  // Takes the value of an `event_desc` feature.
  void note_descriptions(const Value& descriptions);
  void note_update(u64 id, std::string_view name) { by_id_[id] = name; }
  // The oldest way knows only the config, so it is believed only for tracepoints.
  void note_tracepoint(u64 config, std::string_view name) { tracepoints_[config] = name; }
  // Takes pairs of strings, one of which lists "name,type,config" lines.
  void note_simpleperf_meta_info(Bytes pairs);

  // The name is empty if the recording has not named the event.
  std::string_view stored_name(const Event& event) const;

 private:
  std::map<u64, std::string> by_id_;
  std::vector<std::string> by_index_;
  std::map<u64, std::string> tracepoints_;
};

}  // namespace perfpipe::perfdata
