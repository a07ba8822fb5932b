// usage: replay-rings FILE
//
// Fills 128 rings in memory with the samples of `perf record --sample-identifier -o -`, drains them
// as pcap-rec does, and prints the nanoseconds of CPU time that the draining thread needs for each.
#include <fmt/core.h>

#include <queue>

#include "base/clock.h"
#include "base/error.h"
#include "record/capture/ring.h"
#include "record/stream/relay.h"

using namespace perfpipe;
using namespace perfpipe::recorder;

namespace {

constexpr size_t kRingCount = 128;
constexpr size_t kRingSize = size_t{2} << 20;  // All together they fit no cache.
constexpr int kRounds = 20;

struct ReplayedRing {
  perf_event_mmap_page control{};
  std::vector<char> data = std::vector<char>(kRingSize);

  bool write(Bytes record) {
    if (control.data_head + record.size() > data.size()) return false;
    control.data_head += record.copy(&data[control.data_head], record.size());
    return true;
  }
};

// Merging by time costs the same here as in RingSet::drain, whose rings only the kernel can fill.
void drain(std::vector<ReplayedRing>& memory, Relay& relay) {
  using Front = std::pair<u64, size_t>;
  std::priority_queue<Front, std::vector<Front>, std::greater<>> fronts;
  std::vector<Ring> rings;
  for (ReplayedRing& each : memory) {
    each.control.data_tail = 0;
    rings.emplace_back(each.control, each.data).refresh();
    fronts.emplace(time_of(native_record(rings.back().front())), rings.size() - 1);
  }
  while (!fronts.empty()) {
    const size_t number = fronts.top().second;
    fronts.pop();
    Ring& ring = rings[number];
    relay.take(native_record(ring.front()), {.kind = RingSet::Kind::kSamples});
    ring.pop();
    if (!ring.front().empty()) fronts.emplace(time_of(native_record(ring.front())), number);
  }
  relay.end_round(0);
}

}  // namespace

int main(int argc, char** argv) {
  constexpr size_t kPreambleSize = 16;
  const std::string file = read_file(argc == 2 ? argv[1] : "").value_or("");
  if (file.size() < kPreambleSize + sizeof(perf_event_header) + sizeof(perf_event_attr)) return 2;
  const Bytes frames = Bytes(file).substr(kPreambleSize);
  std::vector<Event> events(1);
  events[0].attr = load<perf_event_attr>(frames.data() + sizeof(perf_event_header));

  Destination nowhere("/dev/null", false);
  Spool spool(nowhere);
  Relay relay(events, nullptr, spool, {.announcing = {}, .buffer_size = u64{1} << 30});
  std::vector<Bytes> samples;
  for_each_record(frames, [&](const RawRecord& record) {
    if (record.is_sample()) samples.push_back(record.bytes);
    if (is_task_or_map(record) && record.type != PERF_RECORD_EXIT) relay.take(record, {});
  });
  if (samples.empty()) return 2;
  std::vector<ReplayedRing> rings(kRingCount);
  for (size_t next = 0; rings[next % kRingCount].write(samples[next % samples.size()]);) ++next;

  const u64 start = now(CLOCK_THREAD_CPUTIME_ID);
  for (int round = 0; round < kRounds; ++round) drain(rings, relay);
  fmt::print("{}\n", (now(CLOCK_THREAD_CPUTIME_ID) - start) / relay.tally().samples);
}
