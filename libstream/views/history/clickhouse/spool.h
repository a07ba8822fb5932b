#pragma once

#include <filesystem>

#include "base/fd.h"
#include "base/log.h"
#include "views/history/entry.h"

namespace perfpipe::history::clickhouse {

// Each entry waits in a file of its own until the server has it. Threads and processes may share a
// spool; at worst they send an entry twice, which counts once.
class Spool {
 public:
  struct Batch {
    std::vector<Entry> entries;
    std::vector<std::filesystem::path> files;
  };

  // This makes the folder, for its owner alone.
  Spool(std::filesystem::path folder, u64 most_bytes, const Log& log);

  const std::filesystem::path& folder() const { return folder_; }
  size_t count() const { return files().size(); }
  bool is_full() const { return size() > most_bytes_; }

  void add(const Entry& entry) const;
  // The batch has the oldest entries. They stay here until it is removed.
  Batch oldest() const;
  void remove(const Batch& batch) const;
  // This gives up the samples of the oldest entries, but not their number, until the rest fit. The
  // result is how many entries that was.
  u64 make_room() const;

 private:
  Fd lock() const;
  std::vector<std::filesystem::path> files() const;
  u64 size() const;
  std::optional<Entry> read(const std::filesystem::path& file) const;
  std::filesystem::path write(const Entry& entry) const;

  std::filesystem::path folder_;
  u64 most_bytes_;
  const Log& log_;
};

}  // namespace perfpipe::history::clickhouse
