#include "views/history/labels.h"

#include <sys/utsname.h>

#include <algorithm>

#include "base/text.h"

namespace perfpipe::history {

std::pair<std::string, std::string> parse_label(std::string_view text) {
  constexpr size_t kLongestLabel = 4096;
  if (text.size() > kLongestLabel) throw UsageError("a label has at most {} bytes", kLongestLabel);
  std::string_view value = text;
  const std::string_view key = take_until(value, '=');
  if (key.empty() || value.empty()) throw UsageError("a label is KEY=VALUE, not '{}'", text);
  return {std::string(key), std::string(value)};
}

Labels parse_labels(const std::vector<std::string>& texts) {
  Labels labels;
  for (const std::string& text : texts) {
    const auto [key, value] = parse_label(text);
    if (source_label_named(key) != nullptr) {
      throw UsageError("the label '{}' comes from each sample; choose another key", key);
    }
    if (!labels.emplace(key, value).second) throw UsageError("the label '{}' is given twice", key);
  }
  return labels;
}

Labels with_host(Labels labels, const std::string& recorded_host) {
  utsname here{};
  uname(&here);
  labels.emplace(kHostLabel, recorded_host.empty() ? here.nodename : recorded_host);
  return labels;
}

const SourceLabel* source_label_named(std::string_view key) {
  const auto* found = std::ranges::find(kSourceLabels, key, &SourceLabel::name);
  return found == kSourceLabels.end() ? nullptr : found;
}

Fields fields_of(const Labels& labels) {
  Fields fields;
  for (const auto& [key, value] : labels) fields.add(key, value);
  return fields;
}

}  // namespace perfpipe::history
