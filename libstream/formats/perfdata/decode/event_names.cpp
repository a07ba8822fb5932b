#include "formats/perfdata/decode/event_names.h"

#include "base/text.h"

namespace perfpipe::perfdata {

void EventNames::note_descriptions(const Value& descriptions) {
  by_index_.clear();
  for (const Value& description : descriptions.elements()) {
    const std::string_view name = description["name"].text();
    by_index_.emplace_back(name);
    const Array& ids = description["ids"].elements();
    if (!ids.empty()) by_id_.try_emplace(ids.front().to_u64().value_or(0), name);
  }
}

void EventNames::note_simpleperf_meta_info(Bytes pairs) {
  while (!pairs.empty()) {
    const std::string_view key = take_until(pairs, '\0');
    std::string_view lines = take_until(pairs, '\0');
    while (key == "event_type_info" && !lines.empty()) {
      std::string_view line = take_until(lines, '\n');
      const std::string_view name = take_until(line, ',');
      const auto type = parse_number<u32>(take_until(line, ','));
      const auto config = parse_number<u64>(line);
      if (type == PERF_TYPE_TRACEPOINT && config) note_tracepoint(*config, name);
    }
  }
}

std::string_view EventNames::stored_name(const Event& event) const {
  for (const u64 id : event.ids) {
    if (const auto found = by_id_.find(id); found != by_id_.end() && id != 0) return found->second;
  }
  if (event.index < by_index_.size()) return by_index_[event.index];
  if (event.attr.type != PERF_TYPE_TRACEPOINT) return "";
  const auto found = tracepoints_.find(event.attr.config);
  return found == tracepoints_.end() ? std::string_view() : found->second;
}

}  // namespace perfpipe::perfdata
