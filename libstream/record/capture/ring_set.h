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

// Each CPU has three rings. Records of tasks and their code have their own, so that no flood crowds
// them out, and so that each wakes the recorder while its process is still there. Maps of data come
// with every large allocation, and can wait.
//
// A ring belongs to an idle event on the recorder itself, to which the real events send their
// output. So its descriptor never hangs up, however targets come and go.
class RingSet {
 public:
  enum class Kind : u8 { kSamples, kTracking, kDataMaps };
  static constexpr std::array kKinds = {Kind::kSamples, Kind::kTracking, Kind::kDataMaps};

  // Sample rings get `size` bytes, a power of two, or as many as may be locked in memory.
  RingSet(const CpuList& cpus, u64 size, const Sampling& sampling);

  u64 sample_ring_size() const { return sample_ring_size_; }
  const CpuList& cpus() const { return cpus_; }
  const Fd& descriptor(int cpu, Kind kind) const;

  // This passes on, in time order, the records from before this call. So a sample comes after the
  // map that it hit, whichever CPU recorded that.
  void drain(const std::function<void(const RawRecord&)>& take);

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
  bool add_ring(int cpu, u64 size, u64 wake_at);
  void queue_front(size_t ring, u64 cutoff);

  CpuList cpus_;
  clockid_t clock_;
  perfdata::EventTable layout_;
  u64 sample_ring_size_ = 0;
  std::vector<MappedRing> rings_;  // by CPU, then by Kind
  std::vector<Front> fronts_;      // a heap, with the oldest on top
};

// The text names the limits on locked memory, and a value that would allow sample rings of
// `size`.
std::string describe_lock_limit(u64 size);

}  // namespace perfpipe::recorder
