#include "views/buildids/collect.h"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

#include "base/error.h"
#include "base/text.h"
#include "code/dwarf/package.h"
#include "code/dwarf/units.h"
#include "code/elf/debug_link.h"
#include "code/jit/list_file.h"
#include "code/jit/tail.h"
#include "io/mapped_file.h"

namespace perfpipe::buildids {
namespace {

namespace fs = std::filesystem;
using namespace objects;

Found find(const Item& item, Finder& finder) {
  ObjectId id = item.id;
  if (!id.path.empty() && !id.path.starts_with('[')) id.path = fs::absolute(id.path);
  if (item.mapped_at.empty()) return finder.find(id, *item.origin, std::nullopt);
  // One copy can stand for an inode only if it had the same contents whenever it was mapped.
  std::optional<Found> first;
  for (const std::optional<u64>& time : item.mapped_at) {
    const Found found = finder.find(id, *item.origin, time, -1, item.mapped_offset);
    if (first && found.binary != first->binary) return {nullptr, Refusal::kChanged, false};
    first = found;
  }
  return *first;
}

// To a user who may not know the kernel's addresses, they are all zeros.
bool shows_addresses(std::string_view kallsyms) {
  while (!kallsyms.empty()) {
    std::string_view line = take_until(kallsyms, '\n');
    if (parse_hex(take_until(line, ' ')).value_or(0) != 0) return true;
  }
  return false;
}

void make_folders(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) throw Error("cannot create {}: {}", path.string(), error.message());
}

}  // namespace

bool has_debug_info(const Item& item, Finder& finder) {
  Binary* binary = find(item, finder).binary;
  const elf::File* debug_file = binary != nullptr ? binary->debug_file() : nullptr;
  return debug_file != nullptr && debug_file->has_debug_info();
}

Collector::Collector(std::string folder, Finder& finder, const SearchPaths& paths, const Log& log)
    : folder_(std::move(folder)), finder_(finder), paths_(paths), log_(log) {
  make_folders(folder_);
}

void Collector::collect(const Item& item) {
  if (!item.lives.empty()) return collect_jit_file(item);
  const BuildId& id = item.id.build_id;
  if (id.empty() && (item.mapped_at.empty() || item.mode == CpuMode::kKernel)) return;
  if (id.empty() && !item.id.is_file() && !item.id.is_vdso()) return;
  const bool has_kallsyms = item.id.is_kernel_image(item.mode) && collect_kallsyms(id);
  const Found found = find(item, finder_);
  if (found.binary == nullptr) {
    if (!has_kallsyms) log_.say("{} is not collected: {}", item.id.path, name_of(found.refusal));
    return;
  }
  const std::string place = id.empty() ? unidentified_path(item.id, *item.origin)
                                       : build_id_path(found.binary->file().build_id());
  const elf::File& file = found.binary->file();
  const char* name = is_vdso_of_any_abi(item.id.path) && !id.empty() ? "/vdso" : "/elf";
  if (file.is_member()) return collect_archive(file.path(), place + name);
  copy(file, place + (file.is_debug_only() ? "/debug" : name));
  collect_debug_files(*found.binary, place);
}

void Collector::collect_archive(const std::string& source, const std::string& path) {
  const Fd fd = open_regular_file(source);
  if (!fd) throw_errno("cannot open {}", source);
  const io::MappedFile archive(fd);
  write(path, archive.bytes(), (fd.status().st_mode & S_IROTH) == 0,
        [&] { return archive.has_changed(); });
}

bool Collector::collect_kallsyms(const BuildId& kernel) {
  std::optional<std::string> kallsyms;
  if (kernel.matches(running_kernel_build_id())) kallsyms = read_file("/proc/kallsyms");
  if (!kallsyms || !shows_addresses(*kallsyms)) {
    kallsyms = read_file(finder_.find_kallsyms(kernel).value_or(""));
  }
  if (!kallsyms || !shows_addresses(*kallsyms)) return false;
  write(build_id_path(kernel) + "/kallsyms", *kallsyms, true);
  return true;
}

// Most programs that map executable memory write no such file, so its absence is not reported.
void Collector::collect_jit_file(const Item& item) {
  const bool is_dump = item.id.kind() == ObjectKind::kJitdump;
  const JitFormat format = is_dump ? JitFormat::kJitdump : JitFormat::kPerfMap;
  const Origin& origin = *item.origin;
  for (const std::shared_ptr<const jit::Life>& life : item.lives) {
    const jit::ListFile file =
        jit::find_list(*life, format, jit::live_process_of(*life, origin), {paths_, origin, log_});
    if (file.is_foreign) log_.say("{} is not collected: jit-list-foreign", file.path);
    if (!file.fd || file.claim_of(*life, origin) != jit::ListFile::Claim::kSure) continue;
    write(jit::collected_path_of_list(*life, format, origin),
          read_at(file.fd, 0, file.fd.status().st_size), true);
  }
}

void Collector::collect_debug_files(Binary& binary, const std::string& place) {
  const BuildId& id = binary.file().build_id();
  const elf::File* separate = binary.separate_file();
  const std::string debug_place = id.empty() ? place : build_id_path(id);
  if (separate != nullptr) copy(*separate, debug_place + "/debug");
  elf::File* debug_file = binary.debug_file();
  if (debug_file == nullptr) return;
  collect_split_files(*debug_file, debug_file == separate ? debug_place : place);
  if (const elf::File* shared = debug_file->shared_file()) {
    copy(*shared, build_id_path(elf::SharedLink::in(*debug_file)->id) + "/debug");
  }
}

void Collector::collect_split_files(elf::File& debug_file, const std::string& place) {
  std::optional<dwarf::Package> package;
  if (!debug_file.packages().empty()) {
    copy(*debug_file.packages().front(), place + "/dwp");
    package.emplace(*debug_file.packages().front());
  }
  for (const dwarf::SplitFile& split : dwarf::split_files_of(debug_file)) {
    if (package && package->has_unit(split.unit_id)) continue;
    const fs::path name = fs::path(split.path).lexically_normal();
    std::unique_ptr<elf::File> file;
    for (const std::string& path : split.places(debug_file)) {
      if (!file) file = elf::File::open(open_regular_file(path), path);
    }
    const bool stays_inside = name.is_relative() && !name.native().starts_with("..");
    if (file && stays_inside && name.extension() == ".dwo") {
      copy(*file, place / name);
    } else {
      log_.say("{} is not collected: {}", split.path,
               file ? "its name leads out of the folder" : name_of(Refusal::kMissing));
    }
  }
}

// These are the bytes that were verified, even if another file has taken the path since.
void Collector::copy(const elf::File& file, const std::string& path) {
  struct stat status {};
  const bool is_private =
      stat(file.path().c_str(), &status) == 0 && (status.st_mode & S_IROTH) == 0;
  write(path, file.image(), is_private, [&] { return file.has_changed(); });
}

// A rename makes a file whole or absent, and lets one that is mapped keep its contents.
void Collector::write(const std::string& path, Bytes contents, bool is_private,
                      const std::function<bool()>& has_changed) {
  if (!written_.insert(path).second) return;
  const fs::path target = fs::path(folder_) / path;
  make_folders(target.parent_path());
  const std::string draft = fmt::format("{}.{}", target.string(), getpid());
  const Fd file(
      open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, is_private ? 0600 : 0666));
  if (!file) throw_errno("cannot create {}", draft);
  const bool is_written = write_all(file.get(), contents);
  const bool is_spoilt = has_changed && has_changed();
  if (!is_written || is_spoilt || rename(draft.c_str(), target.c_str()) != 0) {
    const std::string cause = is_spoilt ? "its source was overwritten meanwhile" : errno_text();
    unlink(draft.c_str());
    throw Error("cannot write {}: {}", target.string(), cause);
  }
  bytes_written_ += contents.size();
}

void Collector::report() const {
  log_.say("collected {} {} ({}); use them with: psym --debug-dir {}", written_.size(),
           written_.size() == 1 ? "file" : "files", human_size(bytes_written_), folder_);
}

}  // namespace perfpipe::buildids
