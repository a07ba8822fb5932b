// The store is one flat folder:
//
//   BUILD_ID-FILE               an object; FILE stands for its path, size and mtime
//   BUILD_ID-PATH.versions      lines of "WALL_TIME NAME": which of those ran from a path, and when
//   BUILD_ID                    a link to the one with most symbols; or empty, if they disagree;
//                               or the object itself, as for a vDSO
//   INODE-CTIME                 an object without a build id
//   RECORDING-INODE.versions    lines of "TIME NAME": which of those a recording mapped, and when
//   NAME.source                 a link to the file that NAME is a copy of
//   RECORDING-PID-TIME.map, .dump   what a JIT compiler has written so far, in a life from TIME on
//
// An entry appears by a rename, so it is whole or absent. Its atime says when it was last used,
// and a copy has the mtime of its source.
#include "code/objects/store.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "code/elf/file.h"

namespace perfpipe::objects {
namespace {

// More than jq's rounding can take off a time.
constexpr u64 kTimeSlack = 1024;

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

std::string name_of(const ObjectId& id, const struct stat& status) {
  if (id.build_id.empty()) return name_of(id.inode.value_or(Inode()), status);
  const std::string file =
      fmt::format("{} {} {}", status.st_size, nanoseconds(status.st_mtim), id.path);
  return fmt::format("{}-{:016x}", name_of(id.build_id), hash_bytes(file));
}

std::string builds_name(const ObjectId& id) {
  return fmt::format("{}-{:016x}.versions", name_of(id.build_id), hash_bytes(id.path));
}

// What was mapped before a recording began counts as mapped at its start.
u64 moment_of(const Origin& origin, std::optional<u64> mapped_at) {
  const auto [wall, start, clock] = origin.clocks.value_or(Origin::ClockPair());
  return wall + (std::max(mapped_at.value_or(0), start) - start);
}

// A recording is named by its start, rounded as jq would round it.
std::string name_of(const Origin::ClockPair& clocks) {
  return fmt::format("{:.0f}", static_cast<double>(clocks.wall));
}

std::string versions_name(const Inode& inode, const Origin::ClockPair& clocks) {
  return fmt::format("{}-{}.versions", name_of(clocks), name_of(inode));
}

std::string jit_name(const JitFileId& id, const Origin::ClockPair& clocks) {
  const std::string life = id.life ? fmt::format("-{:.0f}", static_cast<double>(*id.life)) : "";
  return fmt::format("{}-{}{}.{}", name_of(clocks), id.pid, life,
                     id.format == JitFormat::kPerfMap ? "map" : "dump");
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
int symbol_rank(const elf::File& file) {
  return int{file.has_symtab()} + int{file.has_debug_info()};
}

// A build id does not cover symbols, so a stripped file shares it, and so can a build in which only
// names have changed.
bool disagree(const elf::File& a, const elf::File& b) {
  return !a.has_same_text(b) ||
         (a.has_symtab() && b.has_symtab() && a.has_debug_info() == b.has_debug_info() &&
          a.contents(".strtab") != b.contents(".strtab"));
}

// A link is only a hint, so a failure is no matter.
void replace_link(const std::string& path, const std::string& target) {
  std::error_code error;
  std::filesystem::remove(path, error);
  std::filesystem::create_symlink(target, path, error);
}

bool mark_as_used(const std::string& path, timespec mtime = {0, UTIME_OMIT}) {
  const std::array<timespec, 2> times = {timespec{0, UTIME_NOW}, mtime};
  return utimensat(AT_FDCWD, path.c_str(), times.data(), 0) == 0;
}

}  // namespace

// A draft is an entry that is being written. It is removed unless published.
class Store::Draft {
 public:
  Draft(Store& store, Newcomer newcomer) : store_(store), path_(store.path_of("draft-XXXXXX")) {
    store.create_folder();
    store.make_room(newcomer);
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
    expect_room_on_disk(size);
    for (off_t done = 0; done < size;) {
      const ssize_t sent = sendfile(fd_.get(), source.get(), &done, size - done);
      if (sent < 0) fail();
      if (sent == 0) break;
    }
  }

  // Filling the disk would harm the recording, and the program that is recorded.
  void expect_room_on_disk(u64 size) const {
    struct statvfs disk {};
    if (fstatvfs(fd_.get(), &disk) == 0 && disk.f_blocks != 0 &&
        disk.f_bavail * disk.f_frsize < size) {
      throw Error("the disk of {} has no room for a file of {}", store_.folder_, human_size(size));
    }
  }

  const Fd& fd() const { return fd_; }

  Fd lock() const {
    Fd locked(fcntl(fd_.get(), F_DUPFD_CLOEXEC, 0));
    if (!locked || flock(locked.get(), LOCK_EX) != 0) fail();
    return locked;
  }

  void publish(const std::string& name, timespec mtime = {0, UTIME_OMIT}) {
    mark_as_used(path_, mtime);
    if (rename(path_.c_str(), store_.path_of(name).c_str()) != 0) fail();
    fd_ = Fd();
    store_.in_use_.insert(name);
  }

 private:
  [[noreturn]] void fail() const { throw_errno("cannot write in {}", store_.folder_); }

  Store& store_;
  std::string path_;
  Fd fd_;
};

Store Store::of_user(u64 capacity, std::string_view name) {
  for (const auto& [variable, below] : {std::pair("XDG_CACHE_HOME", ""), {"HOME", "/.cache"}}) {
    const char* folder = std::getenv(variable);
    if (folder != nullptr && *folder != '\0') {
      return Store(fmt::format("{}{}/{}", folder, below, name), capacity);
    }
  }
  return Store("", capacity);
}

std::optional<std::string> Store::find(const ObjectId& id, const Origin& origin,
                                       std::optional<u64> mapped_at) const {
  if (!id.build_id.empty()) {
    const std::string build = build_at(id, origin, mapped_at);
    return existing(build.empty() ? name_of(id.build_id) : build);
  }
  if (!id.inode || !origin.clocks) return std::nullopt;
  const auto list = existing(versions_name(*id.inode, *origin.clocks));
  if (!list) return std::nullopt;
  return existing(version_at(read_file(*list).value_or(""), mapped_at));
}

bool Store::knows_other_file(const ObjectId& id, const Origin& origin, std::optional<u64> mapped_at,
                             const struct stat& status) const {
  const std::string build = build_at(id, origin, mapped_at);
  return !build.empty() && build != name_of(id, status);
}

std::string Store::build_at(const ObjectId& id, const Origin& origin,
                            std::optional<u64> mapped_at) const {
  if (!origin.clocks || folder_.empty()) return "";
  const std::string builds = read_file(path_of(builds_name(id))).value_or("");
  return std::string(version_at(builds, moment_of(origin, mapped_at)));
}

std::optional<std::string> Store::find_jit_file(const JitFileId& id, const Origin& origin) const {
  return origin.clocks ? existing(jit_name(id, *origin.clocks)) : std::nullopt;
}

void Store::keep(const ObjectId& id, const VerifiedFile& file) {
  const std::string name = name_of(id, file.status);
  // A list of versions comes with each recording of a file without a build id.
  if (id.build_id.empty()) make_room({0, Worth::kListing});
  if (const auto path = existing(name); path && mark_as_used(*path)) {
    in_use_.insert(name);
    return;
  }
  struct stat at_path {};
  const bool is_spare =
      stat(id.path.c_str(), &at_path) == 0 && is_same_version(at_path, file.status);
  Draft draft(*this, {static_cast<u64>(file.status.st_size),
                      is_spare ? Worth::kSpareCopy : Worth::kOnlyCopy});
  draft.copy(file.fd, file.status.st_size);
  if (!same_contents(file.status, file.fd.status())) return;
  draft.publish(name, file.status.st_mtim);
  replace_link(path_of(name).append(kSourceSuffix), id.path);
  if (!id.build_id.empty()) link_from_id(id.build_id, name);
}

void Store::link_from_id(const BuildId& id, const std::string& name) {
  const std::string link = path_of(name_of(id));
  struct stat status {};
  if (lstat(link.c_str(), &status) == 0 && !S_ISLNK(status.st_mode)) return;
  const auto earlier = elf::File::open(open_regular_file(link), link);
  const auto later = earlier ? elf::File::open(open_regular_file(path_of(name)), name) : nullptr;
  if (later && disagree(*earlier, *later)) {
    Draft(*this, {0, Worth::kOnlyCopy}).publish(name_of(id));
  } else if (!later || symbol_rank(*later) >= symbol_rank(*earlier)) {
    replace_link(link, name);
  }
}

void Store::keep_image(const BuildId& id, Bytes image) {
  if (const auto path = existing(name_of(id)); path && mark_as_used(*path)) return;
  Draft draft(*this, {image.size(), Worth::kOnlyCopy});
  draft.write(image);
  draft.publish(name_of(id));
}

Fd Store::open_or_make(const std::string& name, u64 size,
                       const std::function<bool(const Fd&)>& fill) {
  create_folder();  // This also refuses a folder that others could have written to.
  if (!mark_as_used(path_of(name))) {
    Draft draft(*this, {size, Worth::kSpareCopy});
    draft.expect_room_on_disk(2 * size);  // What only saves time should leave room for the rest.
    if (!fill(draft.fd())) return {};
    draft.publish(name);
  }
  return open_regular_file(path_of(name));
}

Fd Store::begin_jit_file(const JitFileId& id, const Origin& origin) {
  Draft draft(*this, {0, Worth::kListing});
  Fd file = draft.lock();
  draft.publish(jit_name(id, *origin.clocks), timespec{});
  return file;
}

void Store::add_to_jit_file(const Fd& file, Bytes bytes) {
  if (file.status().st_size + bytes.size() > capacity_) {
    throw Error("a list of generated code is more than the cache may hold");
  }
  make_room({bytes.size(), Worth::kListing});
  if (!write_all(file.get(), bytes)) throw_errno("cannot write in {}", folder_);
}

void Store::remove_jit_file(const JitFileId& id, const Origin& origin) const {
  if (const auto path = find_jit_file(id, origin)) unlink(path->c_str());
}

void Store::note_version(const Inode& inode, const Origin& origin, u64 since,
                         const std::optional<struct stat>& status) const {
  if (!origin.clocks) return;
  append_to_list(versions_name(inode, *origin.clocks),
                 fmt::format("{} {}\n", since, status ? name_of(inode, *status) : ""));
}

void Store::note_build(const ObjectId& id, const Origin& origin, u64 since,
                       const struct stat& status) const {
  const std::string name = name_of(id, status);
  if (!origin.clocks || build_at(id, origin, since) == name) return;
  append_to_list(builds_name(id), fmt::format("{} {}\n", moment_of(origin, since), name));
}

void Store::append_to_list(const std::string& name, const std::string& line) const {
  create_folder();
  const std::string path = path_of(name);
  const Fd list(open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600));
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
  if (folder_.empty() || stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) ||
      status.st_size == 0) {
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

void Store::make_room(Newcomer newcomer) {
  const u64 needed = size_on_disk(newcomer.size);
  const auto used = used_ && *used_ + needed <= capacity_
                        ? *used_ + needed
                        : evict_for(newcomer, folder_, capacity_, in_use_);
  if (!used) {
    throw Error("a cache of {} has no room for a file of {}; use a larger --cache-size",
                human_size(capacity_), human_size(newcomer.size));
  }
  used_ = used;
}

}  // namespace perfpipe::objects
