// The store is one flat folder:
//
//   BUILD_ID                    an object or a vDSO
//   INODE-CTIME                 an object without a build id
//   RECORDING-INODE.versions    lines of "TIME NAME": which of those a recording mapped, and when
//   RECORDING-PID.map, .dump    what a JIT compiler wrote
//
// An entry appears by a rename, so it is whole or absent. Its atime says when it was last used,
// and a copy has the mtime of its source.
#include "code/objects/store.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <tuple>
#include <vector>

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "code/elf/file.h"

namespace perfpipe::objects {
namespace {

constexpr u64 kBlockSize = 4096;
// More than jq's rounding can take off a time.
constexpr u64 kTimeSlack = 1024;

u64 size_on_disk(u64 size) { return (size / kBlockSize + 1) * kBlockSize; }

// Recordings pad short ids and cut long ones, so names do too.
std::string name_of(const BuildId& id) {
  std::string bytes(id.bytes());
  bytes.resize(BuildId::kRecordedSize);
  return to_hex(bytes);
}

std::string name_of(const Inode& inode) {
  return fmt::format("{}.{}.{}.{}", inode.device_major, inode.device_minor, inode.number,
                     inode.generation);
}

std::string name_of(const Inode& inode, const struct stat& status) {
  return fmt::format("{}-{}", name_of(inode), nanoseconds(status.st_ctim));
}

// A recording is named by its start, rounded as jq would round it.
std::string name_of(const Origin::ClockPair& clocks) {
  return fmt::format("{:.0f}", static_cast<double>(clocks.wall));
}

std::string versions_name(const Inode& inode, const Origin::ClockPair& clocks) {
  return fmt::format("{}-{}.versions", name_of(clocks), name_of(inode));
}

std::string jit_name(JitFormat format, i32 pid, const Origin::ClockPair& clocks) {
  return fmt::format("{}-{}.{}", name_of(clocks), pid,
                     format == JitFormat::kPerfMap ? "map" : "dump");
}

// The name is empty if no version was seen then, or if there are several and no time to choose by.
std::string_view version_at(std::string_view versions, std::optional<u64> time) {
  if (!time && std::ranges::count(versions, '\n') != 1) return {};
  std::string_view name;
  while (!versions.empty()) {
    std::string_view line = take_until(versions, '\n');
    const auto since = parse_number<u64>(take_until(line, ' '));
    if (!since || (time && *since > *time + kTimeSlack)) break;
    name = line;
  }
  return name;
}

// Deleting a file moves its ctime too, but leaves the contents alone.
bool same_contents(const struct stat& before, const struct stat& after) {
  return before.st_size == after.st_size &&
         nanoseconds(before.st_mtim) == nanoseconds(after.st_mtim) &&
         (nanoseconds(before.st_ctim) == nanoseconds(after.st_ctim) ||
          before.st_nlink != after.st_nlink);
}

// A symbol table and debug info each raise the rank.
int symbol_rank(Fd file) {
  const auto elf = file ? elf::File::open(std::move(file), "") : nullptr;
  return elf ? int{elf->has_symtab()} + int{elf->has_debug_info()} : -1;
}

// A build id does not cover symbols, so a stripped file shares it, and so can a build in which only
// names have changed. The newest file wins, unless it says less.
bool is_good_copy(const std::string& path, const VerifiedFile& source) {
  Fd copy = open_regular_file(path);
  if (!copy) return false;
  const struct stat status = copy.status();
  if (status.st_size == source.status.st_size &&
      nanoseconds(status.st_mtim) == nanoseconds(source.status.st_mtim)) {
    return true;
  }
  return symbol_rank(std::move(copy)) > symbol_rank(Fd(fcntl(source.fd.get(), F_DUPFD_CLOEXEC, 0)));
}

bool mark_as_used(const std::string& path, timespec mtime = {0, UTIME_OMIT}) {
  const std::array<timespec, 2> times = {timespec{0, UTIME_NOW}, mtime};
  return utimensat(AT_FDCWD, path.c_str(), times.data(), 0) == 0;
}

}  // namespace

// A draft is an entry that is being written. It is removed unless published.
class Store::Draft {
 public:
  Draft(Store& store, u64 size) : store_(store), path_(store.path_of("draft-XXXXXX")) {
    store.create_folder();
    store.make_room(size);
    fd_ = Fd(mkostemp(path_.data(), O_CLOEXEC));
    if (!fd_) fail();
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    if (fd_) unlink(path_.c_str());
  }

  void write(Bytes bytes) {
    if (!write_all(fd_.get(), bytes)) fail();
  }

  // This shares the blocks where the file system can. A hard link would follow a rewrite in place.
  void copy(const Fd& source, off_t size) {
    if (ioctl(fd_.get(), FICLONE, source.get()) == 0) return;
    for (off_t done = 0; done < size;) {
      const ssize_t sent = sendfile(fd_.get(), source.get(), &done, size - done);
      if (sent < 0) fail();
      if (sent == 0) break;
    }
  }

  void publish(const std::string& name, timespec mtime = {0, UTIME_OMIT}) {
    mark_as_used(path_, mtime);
    if (rename(path_.c_str(), store_.path_of(name).c_str()) != 0) fail();
    fd_ = Fd();
  }

 private:
  [[noreturn]] void fail() const { throw_errno("cannot write in {}", store_.folder_); }

  const Store& store_;
  std::string path_;
  Fd fd_;
};

Store Store::of_user(u64 capacity) {
  for (const auto& [variable, below] : {std::pair("XDG_CACHE_HOME", ""), {"HOME", "/.cache"}}) {
    const char* folder = std::getenv(variable);
    if (folder != nullptr && *folder != '\0') {
      return Store(fmt::format("{}{}/perfpipe", folder, below), capacity);
    }
  }
  return Store("", capacity);
}

std::optional<std::string> Store::find(const ObjectId& id, const Origin& origin,
                                       std::optional<u64> mapped_at) const {
  if (!id.build_id.empty()) return existing(name_of(id.build_id));
  if (!id.inode || !origin.clocks) return std::nullopt;
  const auto list = existing(versions_name(*id.inode, *origin.clocks));
  if (!list) return std::nullopt;
  return existing(version_at(read_file(*list).value_or(""), mapped_at));
}

std::optional<std::string> Store::find_jit_file(JitFormat format, i32 pid,
                                                const Origin& origin) const {
  return origin.clocks ? existing(jit_name(format, pid, *origin.clocks)) : std::nullopt;
}

void Store::keep(const ObjectId& id, const VerifiedFile& file) {
  if (id.build_id.empty()) make_room(0);  // for the list of versions
  const std::string name =
      id.build_id.empty() ? name_of(id.inode.value_or(Inode()), file.status) : name_of(id.build_id);
  if (const auto path = existing(name); path && is_good_copy(*path, file) && mark_as_used(*path))
    return;
  Draft draft(*this, file.status.st_size);
  draft.copy(file.fd, file.status.st_size);
  if (same_contents(file.status, file.fd.status())) draft.publish(name, file.status.st_mtim);
}

void Store::keep_image(const BuildId& id, Bytes image) {
  if (const auto path = existing(name_of(id)); path && mark_as_used(*path)) return;
  Draft draft(*this, image.size());
  draft.write(image);
  draft.publish(name_of(id));
}

void Store::keep_jit_file(JitFormat format, i32 pid, const Origin& origin, const Fd& file) {
  if (!origin.clocks) return;
  const off_t size = file.status().st_size;
  Draft draft(*this, size);
  draft.copy(file, size);
  draft.publish(jit_name(format, pid, *origin.clocks));
}

void Store::note_version(const Inode& inode, const Origin& origin, u64 since,
                         const std::optional<struct stat>& status) const {
  if (!origin.clocks) return;
  create_folder();
  const std::string path = path_of(versions_name(inode, *origin.clocks));
  const Fd list(open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600));
  const std::string line = fmt::format("{} {}\n", since, status ? name_of(inode, *status) : "");
  if (!list || !write_all(list.get(), line)) {
    // A list with a version missing would give the one before it.
    const std::string cause = errno_text();
    unlink(path.c_str());
    throw Error("cannot write in {}: {}", folder_, cause);
  }
}

std::string Store::path_of(std::string_view name) const {
  return fmt::format("{}/{}", folder_, name);
}

std::optional<std::string> Store::existing(std::string_view name) const {
  std::string path = path_of(name);
  struct stat status {};
  if (folder_.empty() || stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) {
    return std::nullopt;
  }
  return path;
}

void Store::create_folder() const {
  if (folder_.empty()) throw Error("neither XDG_CACHE_HOME nor HOME is set");
  for (size_t end = 0; end != std::string::npos;) {
    end = folder_.find('/', end + 1);
    if (mkdir(folder_.substr(0, end).c_str(), 0700) != 0 && errno != EEXIST) {
      throw_errno("cannot create {}", folder_);
    }
  }
  struct stat status {};
  if (stat(folder_.c_str(), &status) != 0) throw_errno("cannot use {}", folder_);
  if (status.st_uid != geteuid()) throw Error("{} belongs to another user", folder_);
  if ((status.st_mode & 077) != 0 && chmod(folder_.c_str(), 0700) != 0) {
    throw_errno("cannot make {} private", folder_);
  }
}

void Store::make_room(u64 size) {
  const u64 needed = size_on_disk(size);
  if (needed > capacity_) {
    throw Error("a file of {} is more than the cache may hold", human_size(size));
  }
  if (!used_ || *used_ + needed > capacity_) {
    std::vector<std::tuple<u64, u64, std::string>> entries;  // last use, size, path
    u64 used = 0;
    std::error_code error;
    for (const auto& entry : std::filesystem::directory_iterator(folder_, error)) {
      struct stat status {};
      if (lstat(entry.path().c_str(), &status) != 0) continue;
      entries.emplace_back(nanoseconds(status.st_atim), size_on_disk(status.st_size), entry.path());
      used += size_on_disk(status.st_size);
    }
    std::ranges::sort(entries);
    for (const auto& [last_use, entry_size, path] : entries) {
      if (used + needed <= capacity_) break;
      if (unlink(path.c_str()) == 0) used -= entry_size;
    }
    used_ = used;
  }
  *used_ += needed;
}

}  // namespace perfpipe::objects
