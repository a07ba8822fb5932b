#include "record/stream/snapshot.h"

#include <algorithm>

#include "base/hash.h"
#include "code/objects/identity.h"
#include "formats/perfdata/writer.h"
#include "record/host/procfs.h"
#include "record/keep/moved_text.h"

namespace perfpipe::recorder {
namespace {

// `ids` holds, by what /proc shows of a file, all that opening it has shown.
void write_maps(perfdata::Writer& writer, const perfdata::Trailer& thread, const Sampling& sampling,
                StringMap<ObjectId>& ids) {
  std::vector<ProcMap> maps = parse_maps(thread.pid, read_proc(thread.tid, "maps"));
  append_moved_text(maps, thread.tid);
  for (const ProcMap& map : maps) {
    const ObjectId& id = map.mapping.object;
    if (!map.mapping.executable || !id.is_file() || ids.contains(id.key())) continue;
    if (const auto file = objects::open_mapped_file(map.mapping, thread.tid, std::nullopt)) {
      ids.emplace(id.key(), objects::completed_id(id, file->fd));
    }
  }
  for (ProcMap& map : maps) {
    ObjectId& id = map.mapping.object;
    if (const auto known = ids.find(id.key()); known != ids.end()) id = known->second;
    if (!map.mapping.executable && !sampling.data_addresses) continue;
    writer.mmap2(map.mapping, map.protection, map.flags, thread);
  }
}

}  // namespace

void synthesize_processes(const std::vector<i32>& pids, const Sampling& sampling, u64 time,
                          const std::function<void(const RawRecord&)>& take) {
  StringMap<ObjectId> ids;
  for (const i32 pid : pids) {
    std::string records;
    perfdata::Writer writer(records, common_sample_type(sampling));
    std::vector<i32> threads = list_threads(pid);
    std::stable_partition(threads.begin(), threads.end(), [&](i32 tid) { return tid == pid; });
    std::optional<i32> living;  // the first thread may have exited, and then shows no maps
    for (const i32 tid : threads) {
      const auto stat = TaskStat::of(tid);
      if (!stat) continue;
      writer.fork(tid == pid ? stat->parent : pid, {pid, tid, time});
      writer.comm(stat->comm, {pid, tid, time});
      if (!living && !stat->exited) living = tid;
    }
    if (living) write_maps(writer, {pid, *living, time}, sampling, ids);
    for_each_record(records, take);
  }
}

}  // namespace perfpipe::recorder
