#include "record/capture/snapshot.h"

#include <algorithm>

#include "base/hash.h"
#include "record/capture/attributes.h"
#include "record/capture/mapped_object.h"
#include "record/capture/procfs.h"

namespace perfpipe::capture {
namespace {

class Synthesizer {
 public:
  Synthesizer(const Sampling& sampling, u64 time,
              const std::function<void(const RingRecord&)>& take)
      : sampling_(sampling), time_(time), take_(take) {}

  void add_process(i32 pid) {
    std::vector<i32> threads = list_threads(pid);
    std::stable_partition(threads.begin(), threads.end(), [&](i32 tid) { return tid == pid; });
    std::optional<i32> living;  // the first thread may have exited, and then shows no maps
    for (const i32 tid : threads) {
      const auto stat = TaskStat::of(tid);
      if (!stat) continue;
      const perfdata::Trailer thread{pid, tid, time_};
      writer_.fork(tid == pid ? stat->parent : pid, thread);
      pass_on();
      writer_.comm(stat->comm, thread);
      pass_on();
      if (!living && !stat->exited) living = tid;
    }
    if (living) add_maps(pid, *living);
  }

 private:
  void add_maps(i32 pid, i32 tid) {
    std::vector<ProcMap> maps = parse_maps(pid, read_proc(tid, "maps"));
    for (const ProcMap& map : maps) {
      if (map.mapping.executable && map.mapping.object.is_file()) identify(map.mapping, tid);
    }
    for (ProcMap& map : maps) {
      if (!map.mapping.executable && !sampling_.wants_data_map(map.mapping.object.path)) continue;
      const auto known = identities_.find(map.mapping.object.key());
      if (known != identities_.end()) map.mapping.object = known->second;
      writer_.mmap2(map.mapping, map.protection, map.flags, {pid, tid, time_});
      pass_on();
    }
  }

  // Finds the build id and the inode's generation, which /proc does not show.
  void identify(const Mapping& mapping, i32 tid) {
    ObjectId id = mapping.object;
    if (!id.inode || identities_.contains(id.key())) return;
    const auto file = open_mapped_object(mapping, tid, std::nullopt);
    if (!file) return;
    id.build_id = build_id_of(file->fd);
    id.inode->generation = generation_of(file->fd);
    identities_.emplace(mapping.object.key(), std::move(id));
  }

  void pass_on() {
    take_(RingRecord(record_, common_sample_type(sampling_)));
    record_.clear();
  }

  const Sampling& sampling_;
  u64 time_;
  const std::function<void(const RingRecord&)>& take_;
  std::string record_;
  perfdata::Writer writer_{record_, common_sample_type(sampling_)};
  StringMap<ObjectId> identities_;
};

}  // namespace

void synthesize_processes(const std::vector<i32>& pids, const Sampling& sampling, u64 time,
                          const std::function<void(const RingRecord&)>& take) {
  Synthesizer synthesizer(sampling, time, take);
  for (const i32 pid : pids) synthesizer.add_process(pid);
}

}  // namespace perfpipe::capture
