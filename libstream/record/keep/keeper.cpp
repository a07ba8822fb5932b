#include "record/keep/keeper.h"

#include <algorithm>
#include <memory>

#include "base/clock.h"
#include "base/file_watch.h"
#include "code/objects/identity.h"

namespace perfpipe::recorder {

Keeper::Keeper(objects::Store store, Origin origin, const Log& log)
    : store_(std::move(store)), origin_(std::move(origin)), log_(log) {}

// A store that cannot be written spoils no recording.
void Keeper::post(Worker& worker, std::function<void()> job) {
  worker.post([this, job = std::move(job)] {
    try {
      job();
    } catch (const std::exception& error) {
      if (has_complained_.exchange(true)) return;
      log_.say("not all binaries are cached, so one that changes will have no names: {}",
               error.what());
    }
  });
}

void Keeper::keep_vdso(const BuildId& id, std::string image) {
  post(copier_, [this, id, image = std::move(image)] { store_.keep_image(id, image); });
}

void Keeper::note(const Record& record, process::Table& processes) {
  const Stamp& stamp = record.stamp();
  if (const auto* mapping = record.as<Mapping>()) {
    note_map(*mapping, stamp.tid, stamp.time.value_or(0));
  } else if (const auto* fork = record.as<Fork>()) {
    if (!fork->is_synthesized && jit_pids_.contains(fork->parent_pid)) watch_jit_process(stamp.pid);
  } else if (const auto* comm = record.as<Comm>()) {
    if (comm->is_exec) on_image_end(stamp.pid);
  } else if (record.is<Exit>()) {
    const auto has_exited = [](const auto& thread) { return thread.second.exit_number != 0; };
    if (std::ranges::all_of(processes.process(stamp.pid).threads, has_exited))
      on_image_end(stamp.pid);
  }
}

void Keeper::note_map(const Mapping& mapping, i32 tid, u64 time) {
  const bool is_jitdump = mapping.object.kind() == ObjectKind::kJitdump;
  if (mapping.object.is_anonymous() || is_jitdump) watch_jit_process(mapping.pid);
  if (!mapping.object.is_file()) return;
  post(opener_, [this, mapping, tid, time, is_jitdump] {
    const ObjectId& id = mapping.object;
    if (is_jitdump) {
      auto file = objects::open_mapped_file(mapping, tid, std::nullopt);
      if (file) jit_processes_.at(mapping.pid).set_jitdump(std::move(file->fd));
    } else if (!id.build_id.empty()) {
      keep_by_build_id(mapping, tid, time);
    } else if (id.inode) {
      keep_by_inode(mapping, *id.inode, tid, time);
    }
  });
}

void Keeper::watch_jit_process(i32 pid) {
  if (!jit_pids_.insert(pid).second) return;
  post(opener_, [this, pid] { jit_processes_.try_emplace(pid, pid); });
}

void Keeper::on_image_end(i32 pid) {
  if (jit_pids_.erase(pid) != 0) post(opener_, [this, pid] { copy_jit_files(pid); });
}

void Keeper::look_for_perf_maps() {
  if (jit_pids_.empty()) return;
  post(opener_, [this] {
    for (auto& [pid, process] : jit_processes_) {
      if (!process.perf_map()) process.look_for_perf_map();
    }
  });
}

void Keeper::on_recording_end() {
  while (!jit_pids_.empty()) on_image_end(*jit_pids_.begin());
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
  kept_builds_[id.key()] = file->status;
  store_.note_build(id, origin_, time, file->status);
  copy(id, std::move(*file));
}

void Keeper::keep_by_inode(const Mapping& mapping, const Inode& inode, i32 tid, u64 time) {
  auto file = objects::open_mapped_file(mapping, tid, origin_.wall_time(time));
  const auto ctime = file ? std::optional(nanoseconds(file->status.st_ctim)) : std::nullopt;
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

void Keeper::copy_jit_files(i32 pid) {
  const auto process = std::make_shared<JitProcess>(std::move(jit_processes_.at(pid)));
  jit_processes_.erase(pid);
  process->look_for_perf_map();
  post(copier_, [this, pid, process] {
    using objects::JitFormat;
    if (const Fd& file = process->perf_map()) {
      store_.keep_jit_file(JitFormat::kPerfMap, pid, origin_, file);
    }
    if (const Fd& file = process->jitdump()) {
      store_.keep_jit_file(JitFormat::kJitdump, pid, origin_, file);
    }
  });
}

}  // namespace perfpipe::recorder
