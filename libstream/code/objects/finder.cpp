#include "code/objects/finder.h"

#include <fcntl.h>
#include <unistd.h>

#include <mutex>

#include "base/error.h"
#include "base/hash.h"
#include "base/text.h"
#include "code/elf/compression.h"
#include "code/elf/vdso.h"
#include "code/objects/debug_search.h"
#include "code/objects/identity.h"
#include "code/objects/store.h"

namespace perfpipe::objects {
namespace {

using Grade = Likeness::Grade;

std::unique_ptr<elf::File> open_elf(Fd fd, const std::string& path) {
  constexpr std::pair<std::string_view, elf::Codec> kPackedModules[] = {
      {".ko.xz", elf::Codec::kXz}, {".ko.zst", elf::Codec::kZstd}, {".ko.gz", elf::Codec::kGzip}};
  for (const auto& [suffix, codec] : kPackedModules) {
    if (!path.ends_with(suffix)) continue;
    auto image = elf::decompress_image(codec, read_file(path).value_or(""));
    return image ? elf::File::from_image(std::move(*image), path) : nullptr;
  }
  return elf::File::open(std::move(fd), path);
}

std::string without_deleted_mark(std::string path) {
  constexpr std::string_view kMark = " (deleted)";
  if (path.ends_with(kMark)) path.resize(path.size() - kMark.size());
  return path;
}

// Keys are equal only for one version of one file.
std::string version_key(const struct stat& status) {
  return fmt::format("{} {} {}.{}", status.st_dev, status.st_ino, status.st_ctim.tv_sec,
                     status.st_ctim.tv_nsec);
}

// GNU ld leaves the symbol table out of a build id, so builds that differ only in names share one.
bool have_same_symbols(const elf::File& a, const elf::File& b) {
  return a.is_debug_only() == b.is_debug_only() && a.has_debug_info() == b.has_debug_info() &&
         a.contents(".strtab") == b.contents(".strtab") &&
         a.contents(".symtab") == b.contents(".symtab") &&
         a.contents(".dynstr") == b.contents(".dynstr") && a.has_same_text(b);
}

// Distributions and `make install` put the kernel's image in these places.
std::vector<std::string> vmlinux_paths(const std::string& release) {
  return {"/boot/vmlinux-" + release, "/usr/lib/debug/boot/vmlinux-" + release,
          "/usr/lib/debug/lib/modules/" + release + "/vmlinux",
          "/lib/modules/" + release + "/build/vmlinux"};
}

struct Query {
  ObjectId id;
  Origin origin;
  std::optional<u64> mapped_at;
  i32 pid = -1;
  FileOffset offset{};
  // The file that ran was seen to be overwritten, so even the same build id there proves nothing.
  bool shuns_path = false;
};

bool is_usable(Binary* binary) { return binary != nullptr && !binary->has_changed(); }

}  // namespace

struct Finder::State {
  State(SearchPaths search_paths, const Log& log)
      : paths(std::move(search_paths)), log(log), debug_search(paths, store, log) {}

  Binary* adopt(std::unique_ptr<elf::File> file, const Home& home) {
    std::vector<Binary*>& same_id = by_build_id[file->build_id().hex()];
    for (Binary* other : same_id) {
      // The maps of a library in an archive have other offsets.
      const bool is_alone = !file->is_member() && !other->file().is_member();
      if (is_alone && is_usable(other) && have_same_symbols(other->file(), *file)) return other;
    }
    const bool has_id = !file->build_id().empty();
    binaries.push_back(std::make_unique<Binary>(std::move(file), home, debug_search));
    if (has_id) same_id.push_back(binaries.back().get());
    return binaries.back().get();
  }

  const SearchPaths paths;
  const Log& log;
  const Store store = Store::of_user();
  DebugSearch debug_search;
  std::mutex mutex;
  std::vector<std::unique_ptr<Binary>> binaries;
  StringMap<std::vector<Binary*>> by_build_id;
  StringMap<Binary*> by_query;
  StringMap<std::vector<Binary*>> by_version;  // several, if it is an archive
  HashMap<Binary*, Query> first_queries;
  HashMap<Binary*, Binary*> replacements;
};

// A search serves one call of `find`.
class Finder::Search {
 public:
  Search(State& state, const Query& query)
      : state_(state),
        paths_(state.paths),
        query_(query),
        id_(query.id),
        origin_(query.origin),
        mapped_at_(query.mapped_at),
        home_{without_deleted_mark(id_.path), ""},
        process_root_(query.pid > 0 ? fmt::format("/proc/{}/root", query.pid) : "") {}

  Found run() {
    const Found found = id_.build_id.empty() ? without_build_id() : by_build_id();
    if (found.binary != nullptr) state_.first_queries.try_emplace(found.binary, query_);
    return found;
  }

 private:
  // Trust says what a file may pass for when it cannot be shown to be the one that ran.
  enum class Trust : u8 { kNone, kSameInode, kPath, kCopy };

  Found by_build_id() {
    struct stat status {};
    const bool exists = id_.is_file() && stat(home_.path.c_str(), &status) == 0;
    const bool has_changed = exists && has_changed_since(status, origin_, mapped_at_);
    const auto kept = [this] { return state_.store.find(id_, origin_, mapped_at_); };
    // A failure is not remembered: the recorder may yet keep the file.
    Binary*& known = state_.by_query[fmt::format(
        "{} {} {} {} {}", version_key(status), has_changed, query_.shuns_path,
        exists && !has_changed ? "" : kept().value_or(""), id_.key())];
    if (!is_usable(known)) {
      // Even with the same id, another file at the path may have other names.
      known = local_build(
          kept(), has_changed || (paths_.symfs.empty() &&
                                  state_.store.knows_other_file(id_, origin_, mapped_at_, status)));
    }
    if (known == nullptr) known = debug_file_or_download();
    return {known, known != nullptr ? Refusal::kNone : refusal_, known != nullptr};
  }

  Found without_build_id() {
    if (const auto kept = state_.store.find(id_, origin_, mapped_at_)) {
      if (Binary* binary = load(open(*kept), *kept, "kept by the recorder"))
        return {binary, {}, true};
    }
    for (const std::string& folder : paths_.debug_dirs) {
      const std::string path = fmt::format("{}/{}/elf", folder, unidentified_path(id_, origin_));
      if (Binary* binary = load(open(path), path, "collected for this recording")) {
        return {binary, {}, id_.inode && origin_.clocks};
      }
    }
    if (id_.is_vdso()) return own_vdso();
    if (!id_.is_file()) return {nullptr, Refusal::kMissing, false};
    if (query_.shuns_path) return {nullptr, Refusal::kChanged, false};
    Found found = paths_.symfs.empty() ? Found() : by_inode(paths_.symfs, Trust::kCopy);
    if (found.binary == nullptr) found = by_inode("", trust_in_path());
    if (found.binary == nullptr && !process_root_.empty()) {
      found = by_inode(process_root_, Trust::kNone);
    }
    if (found.binary != nullptr) return found;
    const bool is_elsewhere = paths_.symfs.empty() && !origin_.is_this_host() && !has_met_inode_;
    return {nullptr, is_elsewhere ? Refusal::kOtherHost : refusal_, false};
  }

  // perf names its host as it finishes, so the file of one that was killed names none.
  Trust trust_in_path() const {
    if (!paths_.symfs.empty()) return Trust::kNone;
    if (origin_.hostname.empty()) return Trust::kSameInode;
    return origin_.is_this_host() ? Trust::kPath : Trust::kNone;
  }

  Binary* local_build(const std::optional<std::string>& kept, bool prefers_copy) {
    if (kept && prefers_copy) {
      if (Binary* binary = if_same_build(*kept, false)) return binary;
    }
    const bool may_use_path = id_.is_file() && !query_.shuns_path;
    std::vector<std::string> recorded;
    if (may_use_path) recorded = {home_.path};
    if (id_.kind() == ObjectKind::kKernel) recorded = vmlinux_paths(origin_.os_release);
    for (const std::string& path : recorded) {
      Binary* binary = paths_.symfs.empty() ? nullptr : if_same_build(paths_.symfs + path, true);
      if (binary == nullptr) binary = if_same_build(path, true);
      if (binary != nullptr) return binary;
    }
    if (may_use_path && !process_root_.empty()) {
      home_.root = process_root_;
      if (Binary* binary = if_same_build(process_root_ + home_.path, false)) return binary;
    }
    if (id_.is_vdso()) {
      std::unique_ptr<elf::File> own = elf::own_vdso();
      if (own && is_same_build(*own, false)) return state_.adopt(std::move(own), home_);
    }
    for (const std::string& path : paths_of_copies(kept)) {
      if (Binary* binary = if_same_build(path, false)) return binary;
    }
    // The same library may have been found through another process, under another folder.
    for (Binary* loaded : state_.by_build_id[id_.build_id.hex()]) {
      const auto query = state_.first_queries.find(loaded);
      if (may_use_path && query != state_.first_queries.end() && is_usable(loaded) &&
          !loaded->file().is_member() && base_name(query->second.id.path) == base_name(id_.path)) {
        return loaded;
      }
    }
    return nullptr;
  }

  std::vector<std::string> paths_of_copies(const std::optional<std::string>& kept) const {
    std::vector<std::string> paths;
    if (kept) paths.push_back(*kept);
    for (const std::string& place : paths_.build_id_places(id_.build_id)) {
      paths.push_back(place + (is_vdso_of_any_abi(id_.path) ? "/vdso" : "/elf"));
      paths.push_back(place);
    }
    for (const std::string& folder : paths_.debug_dirs) {
      if (id_.is_file()) paths.push_back(folder + home_.path);
      if (id_.is_file()) paths.push_back(fmt::format("{}/{}", folder, base_name(home_.path)));
    }
    return paths;
  }

  // A debug file has the names, though not the code or .eh_frame.
  Binary* debug_file_or_download() {
    DebugSearch& search = state_.debug_search;
    std::unique_ptr<elf::File> file = search.separate_file(id_.build_id, home_);
    if (!file || was_downloaded(*file)) {
      if (auto whole = search.download(Download::kBinary, id_.build_id, home_.path))
        file = std::move(whole);
    }
    if (!file) file = search.download(Download::kDebugFile, id_.build_id, home_.path);
    return file ? state_.adopt(std::move(file), home_) : nullptr;
  }

  Binary* if_same_build(const std::string& path, bool is_recorded_path) {
    Fd fd = open(path, is_recorded_path);
    if (!fd) return nullptr;
    std::unique_ptr<elf::File> file = open_elf(std::move(fd), path);
    if (!file) refuse(path, Refusal::kUnreadable, "not ELF, or cut short", is_recorded_path);
    if (!file || !is_same_build(*file, is_recorded_path)) return nullptr;
    return state_.adopt(std::move(file), home_);
  }

  bool is_same_build(const elf::File& file, bool is_recorded_path) {
    const bool is_same = id_.build_id.matches(file.build_id());
    if (is_same) {
      explain(file.path(), "used: same build id");
    } else {
      const std::string own = file.build_id().empty() ? "missing" : file.build_id().hex();
      refuse(file.path(), Refusal::kChanged,
             fmt::format("its build id is {}, not {}", own, id_.build_id.hex()), is_recorded_path);
    }
    return is_same;
  }

  Found by_inode(const std::string& root, Trust trust) {
    const std::string path = root + home_.path;
    Fd fd = open(path, trust != Trust::kNone);
    if (!fd) return {};
    if (trust == Trust::kSameInode) {
      has_met_inode_ = id_.inode && is_surely_inode(fd, *id_.inode);
      if (has_met_inode_ && was_surely_written_since(fd.status(), mapped_at_)) {
        refuse(path, Refusal::kChanged, "it changed after it was mapped", true);
        return {};
      }
      trust = has_met_inode_ ? Trust::kPath : Trust::kNone;
    }
    Likeness likeness = compare_by_inode(fd, id_, origin_, mapped_at_);
    if (likeness.grade == Grade::kSame)
      return {load(std::move(fd), path, likeness.reason), {}, true};
    if (likeness.grade == Grade::kPossible && home_.path != id_.path) {
      likeness = {Grade::kOtherInode, "the file that ran was deleted"};
    }
    const bool is_usable = likeness.grade == Grade::kPossible
                               ? trust != Trust::kNone
                               : likeness.grade == Grade::kOtherInode && trust == Trust::kCopy;
    if (is_usable)
      return {load(std::move(fd), path, fmt::format("unverified: {}", likeness.reason))};
    refuse(path, Refusal::kChanged, likeness.reason, trust != Trust::kNone);
    return {};
  }

  Found own_vdso() {
    const bool verified = origin_.is_running_kernel();
    if (!verified && !(origin_.kernel_build_id.empty() && origin_.is_this_host())) {
      explain("this process's image", "refused: the recording is of another kernel");
      return {nullptr, origin_.is_this_host() ? Refusal::kChanged : Refusal::kOtherHost, false};
    }
    std::unique_ptr<elf::File> own = elf::own_vdso();
    if (!own) return {nullptr, Refusal::kMissing, false};
    explain("this process's image", verified ? "used: same kernel" : "used: same kernel release");
    return {state_.adopt(std::move(own), home_), Refusal::kNone, verified};
  }

  Binary* load(Fd fd, const std::string& path, std::string_view reason) {
    if (!fd) return nullptr;
    std::vector<Binary*>& loaded = state_.by_version[version_key(fd.status())];
    for (Binary* binary : loaded) {
      const elf::File& file = binary->file();
      if (is_usable(binary) && (!file.is_member() || file.holds(query_.offset))) return binary;
    }
    std::unique_ptr<elf::File> file = open_elf(Fd(fcntl(fd.get(), F_DUPFD_CLOEXEC, 0)), path);
    if (!file) file = elf::File::open_member(fd, path, query_.offset);
    if (!file) {
      refuse(path, Refusal::kUnreadable, "not ELF, or cut short", true);
      return nullptr;
    }
    explain(path, fmt::format("used: {}", reason));
    return loaded.emplace_back(state_.adopt(std::move(file), home_));
  }

  Fd open(const std::string& path, bool is_recorded_path = false) {
    Fd fd = open_regular_file(path);
    if (fd) return fd;
    if (errno == ENOENT || errno == ENOTDIR) {
      explain(path, errno_text());
    } else {
      refuse(path, Refusal::kUnreadable, errno == EINVAL ? "not a regular file" : errno_text(),
             is_recorded_path);
    }
    return fd;
  }

  // Only the first refusal of the path in the recording explains a frame to the user.
  void refuse(const std::string& path, Refusal refusal, std::string_view reason, bool counts) {
    explain(path, fmt::format("refused: {}", reason));
    if (counts && refusal_ == Refusal::kMissing) refusal_ = refusal;
  }

  void explain(const std::string& path, std::string_view verdict) const {
    state_.log.debug(Topic::kSymbols, "{}: {}: {}", id_.path, path, verdict);
  }

  State& state_;
  const SearchPaths& paths_;
  const Query& query_;
  const ObjectId& id_;
  const Origin& origin_;
  std::optional<u64> mapped_at_;
  Home home_;
  std::string process_root_;
  Refusal refusal_ = Refusal::kMissing;
  bool has_met_inode_ = false;  // the recording names no host, but its inode is here
};

std::string_view name_of(Refusal refusal) {
  switch (refusal) {
    case Refusal::kNone: break;
    case Refusal::kMissing: return "file-missing";
    case Refusal::kChanged: return "file-changed";
    case Refusal::kUnreadable: return "file-unreadable";
    case Refusal::kOtherHost: return "other-host";
  }
  return "";
}

Finder::Finder(SearchPaths paths, const Log& log)
    : state_(std::make_unique<State>(std::move(paths), log)) {}

Finder::~Finder() = default;

Found Finder::find(const ObjectId& id, const Origin& origin, std::optional<u64> mapped_at, i32 pid,
                   FileOffset offset) {
  const std::scoped_lock lock(state_->mutex);
  return Search(*state_, {id, origin, mapped_at, pid, offset}).run();
}

Binary* Finder::find_again(Binary& changed) {
  const std::scoped_lock lock(state_->mutex);
  if (const auto known = state_->replacements.find(&changed); known != state_->replacements.end()) {
    return known->second;
  }
  Binary* again = nullptr;
  if (const auto first = state_->first_queries.find(&changed);
      first != state_->first_queries.end()) {
    Query query = first->second;
    query.shuns_path |= changed.has_own_file_changed();
    again = Search(*state_, query).run().binary;
  }
  if (again == nullptr) {
    state_->log.say("{} was overwritten while it was being read, and there is no copy of it",
                    changed.file().path());
  }
  return state_->replacements[&changed] = again;
}

Binary* Finder::open(const std::string& path) {
  Fd fd = open_regular_file(path);
  if (!fd && errno == EINVAL) throw Error("{} is not a regular file", path);
  if (!fd) throw_errno("cannot open {}", path);
  std::unique_ptr<elf::File> file = open_elf(std::move(fd), path);
  if (!file) throw Error("{} is not an ELF file, or is cut short", path);
  const std::scoped_lock lock(state_->mutex);
  return state_->adopt(std::move(file), {path, ""});
}

void Finder::evict_binaries() {
  const std::scoped_lock lock(state_->mutex);
  for (const std::unique_ptr<Binary>& binary : state_->binaries) binary->evict();
}

std::optional<std::string> Finder::find_kallsyms(const BuildId& kernel) const {
  for (const std::string& place : state_->paths.build_id_places(kernel)) {
    std::string path = place + "/kallsyms";
    if (access(path.c_str(), R_OK) == 0) return path;
  }
  return std::nullopt;
}

}  // namespace perfpipe::objects
