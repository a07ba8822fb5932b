#pragma once

#include <array>
#include <set>
#include <string>
#include <vector>

#include "stacks/symbolize/locator.h"
#include "stacks/symbolize/merger.h"
#include "stacks/symbolize/shared_tails.h"

namespace perfpipe::symbolize {

// Spares `psym --merge` most of its work. Until a map or task changes, equal call chains mean equal
// stacks. So chains are counted as they are, and each kind is located once, before the next change.
class ChainCounter final : public Sink {
 public:
  // `locator` must lead to `merger`.
  ChainCounter(Locator& locator, Merger& merger) : locator_(locator), merger_(merger) {}

  void on_begin(const Recording& r) override { locator_.on_begin(r); }
  void on_record(const Record& record) override;
  void on_sample(Sample& sample) override;
  void on_end() override;

 private:
  // All of a sample that locating it takes, less the tail of its chain.
  struct Head {
    const std::string* event = nullptr;
    std::optional<u64> time;
    Address ip = 0;
    std::array<u64, 2> entries{};  // a marker and the innermost address
    i32 pid = -1;
    i32 tid = -1;
    CpuMode mode = CpuMode::kUnknown;
  };

  // A sample that waits for its slot to come from memory.
  struct Waiting {
    Head head;
    std::vector<u64> tail;
    u64 period = 0;
    Fingerprint key{};
  };

  struct Slot {
    Fingerprint key{};
    u64 count = 0;  // 0 if the slot is vacant
    u64 period = 0;
  };

  void settle_until(size_t most_waiting);
  void settle(const Waiting& waiting);
  Sample& rebuild(const Head& head, std::span<const u64> tail, const Slot& sums);
  void pass_on();

  Locator& locator_;
  Merger& merger_;
  u64 samples_since_change_ = 0;
  std::set<std::string, std::less<>> events_;
  const std::string* event_ = nullptr;  // of the latest sample
  u64 event_hash_ = 0;

  std::array<Waiting, 4> waiting_;  // a ring
  size_t arrived_ = 0;
  size_t settled_ = 0;
  std::vector<Slot> slots_;  // probed linearly; it never grows
  std::vector<std::pair<Head, Slot*>> kinds_;
  SharedTails<u64> tails_;

  Sample sample_;
  std::vector<u64> callchain_;
};

}  // namespace perfpipe::symbolize
