#include "views/tables/sort_keys.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "profile/names.h"

namespace perfpipe::tables {
namespace {

std::string object_of(const Frame& frame) { return std::string(profile::object_name(frame)); }

// Without debug info, the object stands in for a file, and the function for a line.
std::string file_of(const Frame& frame) {
  if (!frame.file.empty()) return std::string(frame.file);
  const std::string object = object_of(frame);
  return object.starts_with('[') ? object : '[' + object + ']';
}

std::string line_of(const Frame& frame) {
  if (frame.line == 0) return profile::frame_name(frame);
  return fmt::format("{}:{}", frame.file, frame.line);
}

SortKeys::Key key_named(std::string_view name) {
  for (const profile::TaskKey& key : profile::kTaskKeys) {
    if (name == key.name) return {.task = &key};
  }
  for (const FrameKey& key : kFrameKeys) {
    if (name == key.name || name == key.perf_name) return {.frame = &key};
  }
  throw UsageError("--sort takes {}, not '{}'", fmt::join(SortKeys::known_names(), ", "), name);
}

}  // namespace

const std::array<FrameKey, kFrameKeyCount> kFrameKeys = {{
    {"dso", "dso", "Object", "objects", false, object_of},
    {"sym", "symbol", "Symbol", "", false, nullptr},
    {"file", "srcfile", "File", "files", true, file_of},
    {"line", "srcline", "Line", "lines", true, line_of},
}};

std::string_view SortKeys::Key::lacking_in_folded_text() const {
  if (task == nullptr) return frame->noun;
  return task == profile::kCommKey ? "" : task->noun;
}

void SortKeys::add(std::string_view list) {
  do {
    const Key key = key_named(trimmed(take_until(list, ',')));
    if (!has(key.name())) keys_.push_back(key);
  } while (!list.empty());
}

std::vector<std::string_view> SortKeys::known_names() {
  std::vector<std::string_view> names;
  names.reserve(profile::kTaskKeys.size() + kFrameKeys.size());
  for (const profile::TaskKey& key : profile::kTaskKeys) names.push_back(key.name);
  for (const FrameKey& key : kFrameKeys) names.push_back(key.name);
  return names;
}

bool SortKeys::has(std::string_view name) const {
  return std::ranges::count(keys_, name, &Key::name) != 0;
}

bool SortKeys::has_task_key() const {
  return std::ranges::any_of(keys_, [](Key key) { return key.task != nullptr; });
}

bool SortKeys::has_source_key() const {
  return std::ranges::any_of(keys_,
                             [](Key key) { return key.frame != nullptr && key.frame->is_source; });
}

}  // namespace perfpipe::tables
