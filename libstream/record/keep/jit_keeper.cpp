#include "record/keep/jit_keeper.h"

#include <fcntl.h>
#include <unistd.h>

#include "code/jit/perf_map.h"
#include "code/objects/identity.h"
#include "record/host/procfs.h"

namespace perfpipe::recorder {

using objects::JitFormat;

JitKeeper::JitKeeper(objects::Store store, const Origin& origin,
                     std::function<void(const std::exception&)> on_failure)
    : store_(std::move(store)),
      origin_(origin),
      on_failure_(std::move(on_failure)),
      // Looking into a file could make the caller wait, and watching a process in vain costs
      // little.
      lives_({.is_foreign_code = [](const Mapping&) { return true; },
              .on_code =
                  [this](const std::shared_ptr<jit::Life>& life) {
                    has_watched_ = true;
                    const News news{life->pid, life->started_at.value_or(0), life->runtime,
                                    life->jitdump, asked_pids_.contains(life->pid)};
                    post([this, news] { watch(news); });
                  },
              .on_end =
                  [this](const std::shared_ptr<jit::Life>& life) {
                    post([this, pid = life->pid, how = life->end, time = life->ended_at] {
                      end(pid, how, time.value_or(jit::kNever));
                    });
                  }}) {}

void JitKeeper::tidy_up_after(const JitRequest& request, i32 command) {
  request_ = &request;
  asked_pids_.insert(command);
}

void JitKeeper::post(std::function<void()> job) {
  worker_.post([this, job = std::move(job)] {
    try {
      job();
    } catch (const std::exception& error) {
      on_failure_(error);
    }
  });
}

void JitKeeper::note(const Record& record, process::Table& processes) {
  if (const auto* fork = record.as<Fork>(); fork && request_ && !fork->is_synthesized) {
    if (asked_pids_.contains(fork->parent_pid)) {
      asked_pids_.insert(record.stamp().pid);
    } else {
      asked_pids_.erase(record.stamp().pid);
    }
  }
  lives_.note(record, processes);
}

void JitKeeper::catch_up() {
  if (!has_watched_ || is_catching_up_.exchange(true)) return;
  post([this] {
    is_catching_up_ = false;
    for (auto& [pid, watched] : watched_) update(pid, watched, false);
  });
}

void JitKeeper::on_recording_end() {
  post([this] {
    while (!watched_.empty()) end(watched_.begin()->first, jit::Life::End::kNotYet, jit::kNever);
  });
}

void JitKeeper::watch(const News& news) {
  const auto [entry, is_new] = watched_.try_emplace(news.pid);
  Watched& watched = entry->second;
  if (is_new) {
    watched.process = jit::LiveProcess::of(news.pid);
    watched.is_jvm = news.runtime != nullptr && news.runtime->frames == runtimes::Frames::kHotSpot;
    watched.started_at = origin_.wall_time(news.started_at).value_or(0);
    if (news.started_at == 0) watched.started_at = watched.process ? watched.process->started() : 0;
    if (const auto earlier = earlier_maps_.find(news.pid); earlier != earlier_maps_.end()) {
      watched.earlier_map = earlier->second;
    }
    attempt(watched.map, [&] {
      watched.map.emplace(
          store_, objects::JitFileId{JitFormat::kPerfMap, news.pid, news.started_at}, origin_);
    });
  }
  if (news.jitdump) watch_jitdump(watched, news);
  update(news.pid, watched, false);
}

void JitKeeper::watch_jitdump(Watched& watched, const News& news) {
  auto file = objects::open_mapped_file(*news.jitdump, news.pid, std::nullopt);
  if (!file) return;
  const std::string& path = news.jitdump->object.path;
  const std::string options = read_proc(news.pid, "cmdline");
  if (news.was_asked && news.runtime != nullptr && news.runtime->name == "Node") {
    watched.litter.emplace(*news.jitdump, file->fd);
    // While the process runs, what the user wants logged may still be in its buffer.
    watched.has_own_log = asks_for_node_log(options);
    if (!watched.has_own_log) watched.litter->remove_logs();
  }
  attempt(watched.dump, [&] {
    watched.dump.emplace(store_, objects::JitFileId{JitFormat::kJitdump, news.pid, news.started_at},
                         origin_);
    watched.dump->set_source(std::move(file->fd));
  });
  if (!watched.dump || !news.was_asked) return;
  if (path.starts_with(request_->folder() + "/")) unlink(path.c_str());
  if (watched.litter && !request_->user_wants_node_dumps() && !asks_for_node_dump(options)) {
    watched.litter->remove_jitdump();
  }
}

void JitKeeper::update(i32 pid, Watched& watched, bool is_last) {
  if (watched.map && !watched.map->has_source()) {
    // A process may have gone before there was any news of it.
    Fd map = watched.process ? watched.process->open_perf_map()
                             : jit::open_list(AT_FDCWD, jit::perf_map_path(pid), geteuid());
    if (map && !jit::predates_process(map.status(), watched.started_at)) {
      const bool has_note = watched.is_jvm && watched.process;
      watched.map->set_source(
          std::move(map), watched.earlier_map,
          has_note ? jit::note_on_frame_pointers(watched.process->preserves_frame_pointers()) : "");
    }
  }
  for (std::optional<ListCopy>* copy : {&watched.map, &watched.dump}) {
    if (*copy) attempt(*copy, [&] { (*copy)->catch_up(); });
    if (*copy && is_last) (*copy)->finish();
  }
}

void JitKeeper::end(i32 pid, jit::Life::End how, u64 time) {
  auto node = watched_.extract(pid);
  if (!node) return;
  Watched& watched = node.mapped();
  if (watched.litter && !watched.has_own_log) watched.litter->remove_logs();
  update(pid, watched, true);
  // A jitdump's own times show what is whose.
  if (!watched.map || !watched.map->has_source()) return;
  // A new process may have got the pid before the news of the exit came.
  const bool has_successor =
      how == jit::Life::End::kReplaced ||
      (watched.process && !watched.process->is_running() && jit::LiveProcess::of(pid));
  attempt(watched.map,
          [&] { earlier_maps_[pid] = watched.map->end_at(has_successor ? time : jit::kNever); });
}

// A copy with a part missing would give wrong names, so it is given up.
void JitKeeper::attempt(std::optional<ListCopy>& copy, const std::function<void()>& work) try {
  work();
} catch (const std::exception& error) {
  copy.reset();
  on_failure_(error);
}

}  // namespace perfpipe::recorder
