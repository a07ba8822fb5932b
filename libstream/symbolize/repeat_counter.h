#pragma once

#include <array>
#include <set>
#include <string>
#include <vector>

#include "base/arena.h"
#include "base/hash.h"
#include "symbolize/locator.h"

namespace perfpipe::symbolize {

// Spares `psym --merge` most of its work. Until a map or task changes, equal call chains mean equal
// stacks. So only the first of a kind is located at once; its repeats are counted, and follow as
// one sample before the next such change.
class RepeatCounter final : public Sink {
 public:
  explicit RepeatCounter(Locator& next) : next_(next) {}

  void on_record(const Record& record) override;
  void on_sample(Sample& sample) override;
  void on_end() override;

 private:
  // All of a sample that locating it takes.
  struct Essence {
    std::string_view event;
    std::span<const u64> callchain;
    std::optional<u64> time;
    std::optional<Address> ip;
    i32 pid = -1;
    i32 tid = -1;
    CpuMode mode = CpuMode::kUnknown;
  };

  // A sample that waits for its bucket to come from memory.
  struct Waiting {
    Essence essence;
    u64 period = 0;
    Fingerprint key{};
    std::vector<u64> callchain;
  };

  struct Slot {
    Fingerprint key{};
    u64 period = 0;
    u32 repeats = 0;
  };

  // The table is a cache, as the Merger joins whatever gets past it. So it never grows, and a
  // search reads one cache line.
  struct alignas(64) Bucket {
    std::array<Slot, 2> slots;
  };

  Bucket& bucket_of(const Fingerprint& key);
  void settle_until(size_t most_waiting);
  void settle(const Waiting& waiting);
  void keep(Essence essence, Slot& slot);
  void pass_on(const Essence& essence, u64 count, u64 period);
  void pass_on_repeats();

  Locator& next_;
  std::set<std::string, std::less<>> events_;
  std::string_view event_;  // of the latest sample, in events_
  u64 event_hash_ = 0;
  std::array<Waiting, 4> waiting_;  // a ring
  size_t arrived_ = 0;
  size_t settled_ = 0;
  std::vector<Bucket> buckets_;
  u64 epoch_ = 0;  // part of each key, so that a change forgets them all
  std::vector<std::pair<Essence, Slot*>> repeated_;
  Arena arena_;
  size_t size_ = 0;  // of what is repeated, in bytes
  Sample sample_;
};

}  // namespace perfpipe::symbolize
