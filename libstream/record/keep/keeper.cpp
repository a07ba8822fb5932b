#include "record/keep/keeper.h"

#include <algorithm>
#include <memory>

#include "base/clock.h"
#include "base/file_watch.h"
#include "code/objects/identity.h"

namespace perfpipe::recorder {
namespace {

// A file that has been forgotten only costs another look at the store.
constexpr size_t kMostRememberedFiles = 16384;

}  // namespace

Keeper::Keeper(objects::Store store, Origin origin, const Log& log)
    : store_(std::move(store)),
      origin_(std::move(origin)),
      log_(log),
      jit_(store_, origin_, [this](const std::exception& error) { complain(error); }) {}

// A store that cannot be written spoils no recording.
void Keeper::post(Worker& worker, std::function<void()> job) {
  worker.post([this, job = std::move(job)] {
    try {
      job();
    } catch (const std::exception& error) {
      complain(error);
    }
  });
}

void Keeper::complain(const std::exception& error) {
  if (has_complained_.exchange(true)) return;
  log_.say("not all binaries are cached, so one that changes will have no names: {}", error.what());
}

void Keeper::keep_vdso(const BuildId& id, std::string image) {
  post(copier_, [this, id, image = std::move(image)] { store_.keep_image(id, image); });
}

void Keeper::note(const Record& record, process::Table& processes) {
  const Stamp& stamp = record.stamp();
  if (const auto* mapping = record.as<Mapping>()) {
    note_map(*mapping, stamp.tid, stamp.time.value_or(0));
  }
  jit_.note(record, processes);
}

void Keeper::note_map(const Mapping& mapping, i32 tid, u64 time) {
  if (mapping.object.kind() != ObjectKind::kFile) return;
  post(opener_, [this, mapping, tid, time] {
    const ObjectId& id = mapping.object;
    if (!id.build_id.empty()) {
      keep_by_build_id(mapping, tid, time);
    } else if (id.inode) {
      keep_by_inode(mapping, *id.inode, tid, time);
    }
  });
}

void Keeper::keep_by_build_id(const Mapping& mapping, i32 tid, u64 time) {
  // Most maps are of a file that has been kept, which a look at its path shows.
  const ObjectId& id = mapping.object;
  struct stat now {};
  const bool is_there = stat(fmt::format("/proc/{}/root{}", tid, id.path).c_str(), &now) == 0 ||
                        stat(id.path.c_str(), &now) == 0;
  const auto kept = kept_builds_.find(id.key());
  if (kept != kept_builds_.end() && (!is_there || is_same_version(now, kept->second))) return;
  auto file = objects::open_mapped_file(mapping, tid, origin_.wall_time(time));
  if (!file) return;
  if (kept_builds_.size() >= kMostRememberedFiles) kept_builds_.clear();
  kept_builds_[id.key()] = file->status;
  store_.note_build(id, origin_, time, file->status);
  copy(id, std::move(*file));
}

void Keeper::keep_by_inode(const Mapping& mapping, const Inode& inode, i32 tid, u64 time) {
  auto file = objects::open_mapped_file(mapping, tid, origin_.wall_time(time));
  const auto ctime = file ? std::optional(nanoseconds(file->status.st_ctim)) : std::nullopt;
  if (last_ctimes_.size() >= kMostRememberedFiles) last_ctimes_.clear();
  std::optional<u64>& last_ctime = last_ctimes_[ObjectId{"", {}, inode}.key()];
  if (std::exchange(last_ctime, ctime) == ctime) return;
  store_.note_version(inode, origin_, time, file ? std::optional(file->status) : std::nullopt);
  if (file) copy(mapping.object, std::move(*file));
}

void Keeper::copy(const ObjectId& id, objects::VerifiedFile file) {
  post(copier_, [this, id, held = std::make_shared<objects::VerifiedFile>(std::move(file))] {
    store_.keep(id, *held);
  });
}

}  // namespace perfpipe::recorder
