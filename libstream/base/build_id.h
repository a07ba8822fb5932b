#pragma once

#include <optional>
#include <string>

#include "base/types.h"

namespace perfpipe {

// A GNU build id of any length. Empty means that there is none.
class BuildId {
 public:
  // The most that perf's records can hold.
  static constexpr size_t kRecordedSize = 20;

  BuildId() = default;
  explicit BuildId(Bytes bytes) : bytes_(bytes) {}
  static std::optional<BuildId> from_hex(std::string_view digits);
  // The id among ELF notes in native byte order, as in /sys/kernel/notes.
  static BuildId from_notes(Bytes notes);

  bool empty() const { return bytes_.empty(); }
  Bytes bytes() const { return bytes_; }
  std::string hex() const;

  // Equal as far as a recording can tell: perf pads short ids with zeros and cuts long ones.
  // An empty id matches nothing.
  bool matches(const BuildId& other) const;

  bool operator==(const BuildId&) const = default;

 private:
  std::string bytes_;
};

}  // namespace perfpipe
