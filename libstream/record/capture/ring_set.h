#pragma once

#include <array>
#include <functional>
#include <memory>
#include <vector>

#include "base/fd.h"
#include "record/capture/ring.h"
#include "record/events/layout.h"
#include "record/host/system.h"

namespace perfpipe::recorder {

// Each CPU has a ring for samples. Records of tasks and their code have another, so that neither
// crowds the other out, and so that each wakes the recorder while its process is still there. Maps
// of data, if they are wanted, have a third: they come with every large allocation, and can wait.
//
// A ring belongs to an idle event on the recorder itself, to which the real events send their
// output. So its descriptor never hangs up, however targets come and go.
class RingSet {
 public:
  enum class Kind : u8 { kSamples, kTracking, kDataMaps };
  // This hears that records may be missing from a ring, right after the one with that time.
  using OnOverflow = std::function<void(Kind kind, u64 time)>;

  // Sample rings get `size` bytes, a power of two, or as many as may be locked in memory.
  RingSet(const CpuList& cpus, u64 size, const Sampling& sampling);

  u64 sample_ring_size() const { return sample_ring_size_; }
  const CpuList& cpus() const { return cpus_; }
  const Fd& descriptor(int cpu, Kind kind) const;
  std::vector<const Fd*> descriptors() const;

  // This passes on, in time order, the records from before this call. So a sample comes after the
  // map that it hit, whichever CPU recorded that. It returns the time up to which it went.
  u64 drain(const std::function<void(const RawRecord&)>& take, const OnOverflow& on_overflow);

 private:
  struct Unmap {
    size_t size;
    void operator()(char* start) const;
  };
  struct MappedRing {
    Fd owner;
    std::unique_ptr<char, Unmap> memory;
    Ring ring;
  };
  struct Front {
    u64 time;
    size_t ring;
    RawRecord record;
  };

  bool try_to_map(u64 sample_ring_size, u64 tracking_ring_size);
  bool add_ring(int cpu, u64 size, u64 wake_at, size_t largest_record);
  void queue_front(size_t ring, u64 cutoff);

  CpuList cpus_;
  size_t kind_count_;
  u64 smallest_sample_ring_;
  clockid_t clock_;
  perfdata::EventTable layout_;
  u64 sample_ring_size_ = 0;
  std::vector<MappedRing> rings_;  // by CPU, then by Kind
  std::vector<Front> fronts_;      // a heap, with the oldest on top
};

// The text names the limits on locked memory, and a value that would allow sample rings of
// `size`.
std::string describe_lock_limit(u64 size, const Sampling& sampling);

}  // namespace perfpipe::recorder
