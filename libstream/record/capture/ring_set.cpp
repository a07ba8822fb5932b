#include "record/capture/ring_set.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <tuple>

#include "base/clock.h"
#include "base/error.h"
#include "record/events/attributes.h"
#include "record/events/kernel.h"

namespace perfpipe::recorder {
namespace {

constexpr u64 kLargestTrackingRing = 512 << 10;
constexpr u64 kSmallestTrackingRing = 16 << 10;  // holds a few records with the longest path
constexpr u64 kLatestWakeUp = 512 << 10;
// A record from further in the future than this means that the clock was set back.
constexpr u64 kLongestWait = 1'000'000'000;

u64 least_tracking_size(u64 sample_ring_size) {
  return std::clamp(sample_ring_size / 64, kSmallestTrackingRing, kLargestTrackingRing);
}

constexpr auto kLater = [](const auto& one, const auto& other) {
  return std::tie(one.time, one.ring) > std::tie(other.time, other.ring);
};

}  // namespace

void RingSet::Unmap::operator()(char* start) const { munmap(start, size); }

RingSet::RingSet(const CpuList& cpus, u64 size, const Sampling& sampling)
    : cpus_(cpus), clock_(sampling.clock), layout_(common_layout(sampling)) {
  // The allowance is shared among all the user's processes, so only trying can tell.
  const u64 smallest = std::min(size, std::max(ring_bytes_per_sample(sampling), u64{32} << 10));
  u64 tracking_size = kLargestTrackingRing;
  while (!try_to_map(size, tracking_size)) {
    if (tracking_size > least_tracking_size(size)) {
      tracking_size /= 2;
    } else if (size / 2 >= smallest) {
      size /= 2;
      tracking_size = std::clamp(size / 2, kSmallestTrackingRing, kLargestTrackingRing);
    } else {
      throw Error("too little memory may be locked for the rings: {}", describe_lock_limit(size));
    }
  }
  sample_ring_size_ = size;
}

bool RingSet::try_to_map(u64 sample_ring_size, u64 tracking_ring_size) {
  rings_.clear();
  // Waking early leaves most of the ring for the time that it takes to be scheduled.
  const u64 wake_at = std::min(sample_ring_size / 8, kLatestWakeUp);
  return std::ranges::all_of(cpus_, [&](int cpu) {
    return add_ring(cpu, sample_ring_size, wake_at) && add_ring(cpu, tracking_ring_size, 1) &&
           add_ring(cpu, tracking_ring_size, tracking_ring_size / 8);
  });
}

bool RingSet::add_ring(int cpu, u64 size, u64 wake_at) {
  perf_event_attr attr = dummy_attr();
  attr.use_clockid = 1;
  attr.clockid = clock_;
  attr.watermark = 1;
  attr.wakeup_watermark = wake_at;
  Fd owner = open_event(attr, {}, cpu);
  if (!owner) throw Error("cannot make a ring for CPU {}: {}", cpu, explain_refusal(errno, attr));

  const size_t page = getpagesize();
  size = std::max(size, page);
  void* start = mmap(nullptr, page + size, PROT_READ | PROT_WRITE, MAP_SHARED, owner.get(), 0);
  if (start == MAP_FAILED) {
    if (errno == EPERM || errno == ENOMEM) return false;
    throw_errno("cannot map a ring for CPU {}", cpu);
  }
  std::unique_ptr<char, Unmap> memory(static_cast<char*>(start), Unmap{page + size});
  Ring ring(*static_cast<perf_event_mmap_page*>(start), {memory.get() + page, size});
  rings_.push_back({std::move(owner), std::move(memory), std::move(ring)});
  return true;
}

const Fd& RingSet::descriptor(int cpu, Kind kind) const {
  const size_t position = std::ranges::lower_bound(cpus_, cpu) - cpus_.begin();
  return rings_.at(kKinds.size() * position + static_cast<size_t>(kind)).owner;
}

void RingSet::drain(const std::function<void(const RawRecord&)>& take) {
  // The rings are not looked at all at once. Whatever led up to a record from before the cutoff is
  // in sight by then, which does not hold for later ones.
  const u64 cutoff = now(clock_);
  fronts_.clear();
  for (size_t ring = 0; ring < rings_.size(); ++ring) {
    rings_[ring].ring.refresh();
    queue_front(ring, cutoff);
  }
  while (!fronts_.empty()) {
    std::pop_heap(fronts_.begin(), fronts_.end(), kLater);
    const Front oldest = fronts_.back();
    fronts_.pop_back();
    take(oldest.record);
    rings_[oldest.ring].ring.pop();
    queue_front(oldest.ring, cutoff);
  }
}

void RingSet::queue_front(size_t ring, u64 cutoff) {
  const Bytes bytes = rings_[ring].ring.front();
  if (bytes.empty()) return;
  const RawRecord record = native_record(bytes);
  const u64 time = layout_.time_of(record).value_or(0);
  if (time > cutoff && time - cutoff < kLongestWait) return;
  fronts_.push_back({time, ring, record});
  std::push_heap(fronts_.begin(), fronts_.end(), kLater);
}

std::string describe_lock_limit(u64 size) {
  rlimit limit{};
  getrlimit(RLIMIT_MEMLOCK, &limit);
  const u64 for_each_cpu =
      size + 2 * least_tracking_size(size) + RingSet::kKinds.size() * getpagesize();
  return fmt::format(
      "the lock limit (RLIMIT_MEMLOCK) is {} KiB and perf_event_mlock_kb is {}; `ulimit -l {}` "
      "would be enough",
      limit.rlim_cur / 1024, kernel_setting("perf_event_mlock_kb").value_or(0),
      online_cpus().size() * for_each_cpu / 1024);
}

}  // namespace perfpipe::recorder
