#include "record/capture/ring_set.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <tuple>

#include "base/clock.h"
#include "base/error.h"
#include "record/events/attributes.h"
#include "record/events/kernel.h"

namespace perfpipe::recorder {
namespace {

constexpr u64 kLargestTrackingRing = 512 << 10;
constexpr u64 kSmallestTrackingRing = 16 << 10;  // holds a few records with the longest path
constexpr size_t kLargestMapRecord = PATH_MAX + 256;
constexpr u64 kLatestWakeUp = 512 << 10;
// A record from further in the future than this means that the clock was set back.
constexpr u64 kLongestWait = 1'000'000'000;

u64 least_tracking_size(u64 sample_ring_size) {
  return std::clamp(sample_ring_size / 64, kSmallestTrackingRing, kLargestTrackingRing);
}

size_t count_kinds(const Sampling& sampling) { return sampling.data_addresses ? 3 : 2; }

constexpr auto kLater = [](const auto& one, const auto& other) {
  return std::tie(one.time, one.ring) > std::tie(other.time, other.ring);
};

}  // namespace

void RingSet::Unmap::operator()(char* start) const { munmap(start, size); }

RingSet::RingSet(const CpuList& cpus, u64 size, const Sampling& sampling)
    : cpus_(cpus),
      kind_count_(count_kinds(sampling)),
      smallest_sample_ring_(
          std::min(size, std::bit_ceil(std::max(ring_bytes_per_sample(sampling), u64{32} << 10)))),
      clock_(sampling.clock),
      layout_(common_layout(sampling)) {
  // The allowance is shared among all the user's processes, so only trying can tell.
  const u64 wanted = size;
  u64 tracking_size = kLargestTrackingRing;
  while (!try_to_map(size, tracking_size)) {
    if (tracking_size > least_tracking_size(size)) {
      tracking_size /= 2;
    } else if (size / 2 >= smallest_sample_ring_) {
      size /= 2;
      tracking_size = std::clamp(size / 2, kSmallestTrackingRing, kLargestTrackingRing);
    } else {
      throw Error("too little memory may be locked for the rings: {}",
                  describe_lock_limit(wanted, sampling));
    }
  }
  sample_ring_size_ = size;
}

bool RingSet::try_to_map(u64 sample_ring_size, u64 tracking_ring_size) {
  rings_.clear();
  const CpuList online = online_cpus();
  return std::ranges::all_of(cpus_, [&](int cpu) {
    // A CPU that is offline will most likely stay so.
    const u64 share = includes(online, cpu) ? 1 : 8;
    const u64 samples = std::max(sample_ring_size / share, smallest_sample_ring_);
    const u64 tracking = std::max(tracking_ring_size / share, kSmallestTrackingRing);
    // Waking early leaves most of the ring for the time that it takes to be scheduled.
    return add_ring(cpu, samples, std::min(samples / 8, kLatestWakeUp), UINT16_MAX) &&
           add_ring(cpu, tracking, 1, kLargestMapRecord) &&
           (kind_count_ == 2 || add_ring(cpu, tracking, tracking / 8, kLargestMapRecord));
  });
}

bool RingSet::add_ring(int cpu, u64 size, u64 wake_at, size_t largest_record) {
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
  Ring ring(*static_cast<perf_event_mmap_page*>(start), {memory.get() + page, size},
            largest_record);
  rings_.push_back({std::move(owner), std::move(memory), std::move(ring)});
  return true;
}

const Fd& RingSet::descriptor(int cpu, Kind kind) const {
  const size_t position = std::ranges::lower_bound(cpus_, cpu) - cpus_.begin();
  return rings_.at(kind_count_ * position + static_cast<size_t>(kind)).owner;
}

std::vector<const Fd*> RingSet::descriptors() const {
  std::vector<const Fd*> all;
  all.reserve(rings_.size());
  for (const MappedRing& ring : rings_) all.push_back(&ring.owner);
  return all;
}

u64 RingSet::drain(const std::function<void(const RawRecord&)>& take,
                   const OnOverflow& on_overflow) {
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
    Ring& ring = rings_[oldest.ring].ring;
    ring.pop();
    if (ring.may_have_overflowed()) on_overflow(Kind(oldest.ring % kind_count_), oldest.time);
    queue_front(oldest.ring, cutoff);
  }
  return cutoff;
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

std::string describe_lock_limit(u64 size, const Sampling& sampling) {
  rlimit limit{};
  getrlimit(RLIMIT_MEMLOCK, &limit);
  const size_t kinds = count_kinds(sampling);
  const u64 for_each_cpu = size + (kinds - 1) * least_tracking_size(size) + kinds * getpagesize();
  return fmt::format(
      "the lock limit (RLIMIT_MEMLOCK) is {} KiB and perf_event_mlock_kb is {}; `ulimit -l {}` "
      "would be enough",
      limit.rlim_cur / 1024, kernel_setting("perf_event_mlock_kb").value_or(0),
      present_cpus().size() * for_each_cpu / 1024);
}

}  // namespace perfpipe::recorder
