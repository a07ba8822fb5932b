#include "code/jit/lives.h"

#include <elf.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/fd.h"
#include "base/text.h"

namespace perfpipe::jit {
namespace {

// A process is still sampled on its way out. Its lists can be large, so few are kept for that.
constexpr size_t kExitsToKeep = 8;
// A process that daemonizes again and again must not keep all its ancestors.
constexpr u32 kMostGenerations = 64;

}  // namespace

void Lives::note(const Record& record, process::Table& processes) {
  const Stamp& stamp = record.stamp();
  if (const auto* mapping = record.as<Mapping>()) {
    if (mapping->mode != CpuMode::kKernel) note(*mapping, processes.process(mapping->pid));
  } else if (const auto* fork = record.as<Fork>()) {
    const bool is_process = stamp.pid == stamp.tid && stamp.pid != fork->parent_pid;
    if (is_process && !fork->is_synthesized) note_new_process(stamp, *fork);
  } else if (const auto* comm = record.as<Comm>()) {
    if (comm->is_exec) replace(stamp);
  } else if (record.is<Exit>() && find(stamp.pid)) {
    note_exit(stamp, processes.process(stamp.pid));
  }
}

const std::shared_ptr<Life>& Lives::find_or_begin(const process::Process& process) {
  std::shared_ptr<Life>& life = lives_[process.pid];
  if (!life) {
    life = std::make_shared<Life>();
    life->pid = process.pid;
    life->started_at = process.started_at;
    life->follows_namesake = pids_with_code_.contains(process.pid);
  }
  return life;
}

void Lives::note(const Mapping& mapping, const process::Process& process) {
  const ObjectId& object = mapping.object;
  const ObjectKind kind = object.kind();
  if (!mapping.executable && kind != ObjectKind::kJitdump) return;
  if (kind == ObjectKind::kFile) {
    if (const runtimes::Runtime* runtime = runtimes::runtime_of_file(object.path)) {
      find_or_begin(process)->runtime = runtime;
      return;
    }
    const bool is_library = base_name(object.path).find(".so") != std::string_view::npos;
    if (!object.build_id.empty() || is_library || !hooks_.is_foreign_code(mapping)) return;
  } else if (kind != ObjectKind::kAnonymous && kind != ObjectKind::kJitdump) {
    return;
  }

  const std::shared_ptr<Life>& life = find_or_begin(process);
  bool is_news = !life->may_have_lists();
  if (kind != ObjectKind::kJitdump) {
    life->generated.map({mapping.start, mapping.end(), 0, nullptr, {}});
    life->lowest = std::min(life->lowest, mapping.start);
    life->highest = std::max(life->highest, mapping.end());
  } else if (!life->jitdump) {
    life->jitdump = mapping;
    is_news = true;
  }
  if (is_news && life->end == Life::End::kNotYet && hooks_.on_code) hooks_.on_code(life);
}

void Lives::note_new_process(const Stamp& stamp, const Fork& fork) {
  replace(stamp);
  const std::shared_ptr<Life> parent = find(fork.parent_pid);
  if (!parent) return;
  process::Process process;
  process.pid = stamp.pid;
  process.started_at = stamp.real_time();
  const std::shared_ptr<Life>& child = find_or_begin(process);
  child->runtime = parent->runtime;
  if (!parent->may_have_lists()) return;
  child->parent = parent->generation < kMostGenerations ? parent : parent->parent;
  child->generation = child->parent->generation + 1;
  child->generated = parent->generated;
  child->lowest = parent->lowest;
  child->highest = parent->highest;
  if (child->may_have_lists() && hooks_.on_code) hooks_.on_code(child);
}

void Lives::note_exit(const Stamp& stamp, const process::Process& process) {
  const auto has_exited = [](const auto& thread) { return thread.second.exit_number != 0; };
  const std::shared_ptr<Life> life = find(stamp.pid);
  if (life->end != Life::End::kNotYet || !std::ranges::all_of(process.threads, has_exited)) return;
  end(life, Life::End::kExit, stamp);
  if (life->may_have_lists()) pids_with_code_.insert(life->pid);
  exited_.push_back(life);
  if (exited_.size() <= kExitsToKeep) return;
  if (find(exited_.front()->pid) == exited_.front()) lives_.erase(exited_.front()->pid);
  exited_.pop_front();
}

void Lives::replace(const Stamp& stamp) {
  const std::shared_ptr<Life> life = find(stamp.pid);
  if (!life) return;
  if (life->end == Life::End::kNotYet) end(life, Life::End::kReplaced, stamp);
  // Most forks exec at once, having generated nothing of their own.
  if (life->may_have_lists() && !life->parent) pids_with_code_.insert(life->pid);
  lives_.erase(stamp.pid);
}

void Lives::end(const std::shared_ptr<Life>& life, Life::End how, const Stamp& stamp) const {
  life->end = how;
  life->ended_at = stamp.real_time();
  if (hooks_.on_end) hooks_.on_end(life);
}

bool is_foreign_code(const Mapping& mapping, const std::string& symfs) {
  if (mapping.object.path.ends_with(".dll")) return true;
  const Fd file = open_regular_file(symfs + mapping.object.path);
  std::array<char, SELFMAG> magic{};
  return file && read(file.get(), magic.data(), SELFMAG) == SELFMAG &&
         Bytes(magic.data(), SELFMAG) != ELFMAG;
}

}  // namespace perfpipe::jit
