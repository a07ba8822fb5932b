#include "views/history/clickhouse/spool.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/text.h"
#include "views/history/entry_file.h"
#include "views/history/folder_layout.h"

namespace perfpipe::history::clickhouse {
namespace {

constexpr u64 kMostBatchBytes = 512 << 10;
constexpr size_t kMostBatchEntries = 256;
constexpr size_t kMostRemainders = 16;
constexpr std::string_view kRemainderMark = "-dropped";

u64 size_of(const fs::path& file) {
  struct stat status {};
  return stat(file.c_str(), &status) == 0 ? status.st_size : 0;
}

bool is_remainder(const fs::path& file) {
  return file.filename().string().find(kRemainderMark) != std::string::npos;
}

}  // namespace

Spool::Spool(fs::path folder, u64 most_bytes, const Log& log)
    : folder_(std::move(folder)), most_bytes_(most_bytes), log_(log) {
  std::error_code error;
  fs::create_directories(folder_.parent_path(), error);
  if (mkdir(folder_.c_str(), 0700) != 0 && errno != EEXIST)
    throw_errno("cannot make {}", folder_.string());
  const Fd locked = lock();
  // Whoever could write here could put windows under our credentials.
  if (const struct stat status = locked.status();
      status.st_uid != geteuid() || (status.st_mode & 077) != 0) {
    throw Error("the spool {} must be yours, with mode 0700", folder_.string());
  }
  for (const fs::path& file : children_of(folder_)) {
    if (file.filename().string().starts_with(kDraftPrefix)) unlink(file.c_str());
  }
}

Fd Spool::lock() const {
  Fd folder(open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  if (!folder || flock(folder.get(), LOCK_EX) != 0) throw_errno("cannot open {}", folder_.string());
  return folder;
}

std::vector<fs::path> Spool::files() const {
  std::vector<fs::path> files = children_of(folder_);
  std::erase_if(files, [](const fs::path& file) { return !file.native().ends_with(kEntrySuffix); });
  return files;
}

u64 Spool::size() const {
  u64 bytes = 0;
  for (const fs::path& file : files()) bytes += size_of(file);
  return bytes;
}

std::optional<Entry> Spool::read(const fs::path& file) const {
  const std::optional<std::string> contents = read_file(file);
  if (!contents) throw_errno("cannot read {}", file.string());
  try {
    return ChainReader().decode(*contents);
  } catch (const NewerFormat&) {
    throw;
  } catch (const Error& error) {
    log_.say("{} is damaged, and is removed: {}", file.string(), error.what());
    unlink(file.c_str());
    return std::nullopt;
  }
}

fs::path Spool::write(const Entry& entry) const {
  fs::path file =
      folder_ / fmt::format("{:013}-{}{}{}", entry.window.start_ms, to_hex(bytes_of(&entry.id)),
                            entry.dropped_samples != 0 ? kRemainderMark : "", kEntrySuffix);
  write_durably(file, ChainWriter().encode(entry));
  return file;
}

void Spool::add(const Entry& entry) const {
  const Fd locked = lock();
  write(entry);
}

Spool::Batch Spool::oldest() const {
  const Fd locked = lock();
  Batch batch;
  u64 bytes = 0;
  for (const fs::path& file : files()) {
    if (bytes > kMostBatchBytes || batch.files.size() == kMostBatchEntries) break;
    bytes += size_of(file);
    if (std::optional<Entry> entry = read(file)) {
      batch.entries.push_back(std::move(*entry));
      batch.files.push_back(file);
    }
  }
  return batch;
}

void Spool::remove(const Batch& batch) const {
  const Fd locked = lock();
  for (const fs::path& file : batch.files) {
    if (unlink(file.c_str()) != 0 && errno != ENOENT)
      throw_errno("cannot remove {}", file.string());
  }
}

u64 Spool::make_room() const {
  const Fd locked = lock();
  u64 bytes = size();
  u64 dropped = 0;
  std::vector<fs::path> remainders;
  for (const fs::path& file : files()) {
    if (bytes <= most_bytes_) break;
    if (is_remainder(file)) {
      remainders.push_back(file);
      continue;
    }
    bytes -= size_of(file);
    std::optional<Entry> entry = read(file);
    if (!entry) continue;
    for (const Series& series : std::exchange(entry->series, {})) {
      for (const Sum& sum : series.sums) entry->dropped_samples += sum.count;
    }
    // A long absence must not fill the spool with remainders, so the newest takes up later ones.
    if (remainders.size() >= kMostRemainders) {
      if (std::optional<Entry> newest = read(remainders.back());
          newest && newest->labels == entry->labels) {
        newest->window.end_ms = std::max(newest->window.end_ms, entry->window.end_ms);
        newest->dropped_samples += entry->dropped_samples;
        newest->losses += entry->losses;
        entry = std::move(newest);
        bytes -= size_of(remainders.back());
        remainders.pop_back();
      }
    }
    if (entry->dropped_samples != 0) bytes += size_of(remainders.emplace_back(write(*entry)));
    unlink(file.c_str());
    ++dropped;
  }
  return dropped;
}

}  // namespace perfpipe::history::clickhouse
