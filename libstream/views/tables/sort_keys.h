#pragma once

#include <string>
#include <vector>

#include "profile/function.h"
#include "profile/task_keys.h"

namespace perfpipe::tables {

// A frame key is something that is known of a place in code.
struct FrameKey {
  std::string_view name;
  std::string_view perf_name;
  std::string_view heading;
  std::string_view noun;  // for what folded text lacks
  bool is_source;         // it needs psym --lines, and tells inlined code from what holds it
  std::string (*of)(const Frame&);  // null for the function, which is more than a text
};

inline constexpr size_t kFrameKeyCount = 4;
extern const std::array<FrameKey, kFrameKeyCount> kFrameKeys;

// These are the keys by which a table tells its rows apart, in the order of its columns.
class SortKeys {
 public:
  // Exactly one of the two is set.
  struct Key {
    const profile::TaskKey* task = nullptr;
    const FrameKey* frame = nullptr;

    bool operator==(const Key&) const = default;
    std::string_view name() const { return task != nullptr ? task->name : frame->name; }
    std::string_view heading() const { return task != nullptr ? task->heading : frame->heading; }
    bool is_function() const { return frame != nullptr && frame->of == nullptr; }
    // This is empty if folded text has what the key needs.
    std::string_view lacking_in_folded_text() const;
  };

  // The list has commas between keys, in perf's spelling or ours. A bad key throws UsageError.
  explicit SortKeys(std::string_view list) { add(list); }
  void add(std::string_view list);
  static std::vector<std::string_view> known_names();

  const std::vector<Key>& all() const { return keys_; }
  bool has(std::string_view name) const;
  bool has_task_key() const;
  bool has_source_key() const;

 private:
  std::vector<Key> keys_;
};

}  // namespace perfpipe::tables
