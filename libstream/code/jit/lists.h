#pragma once

#include "code/jit/listing.h"

namespace perfpipe::jit {

// The reasons that generated code has no name.
namespace why {
inline constexpr std::string_view kNoList = "no-jit-map";
inline constexpr std::string_view kNotListed = "not-in-jit-map";
inline constexpr std::string_view kAmbiguous = "jit-ambiguous";
inline constexpr std::string_view kBehind = "jit-list-behind";
inline constexpr std::string_view kForeign = "jit-list-foreign";
}  // namespace why

struct Match {
  const Function* function = nullptr;  // it lasts as long as `lists`
  Lists* lists = nullptr;              // of the life that listed it, which may be an ancestor
  JitFormat format = JitFormat::kPerfMap;
  bool is_verified = false;  // the recorder took the list from the running process
  bool is_doubtful = false;
  std::string_view why = {};  // set if there is no function
};

// What the perf map and the jitdump of one life, and those of its ancestors, say between them.
class Lists {
 public:
  // They are read when first asked for. `search` must be the same each time.
  static Lists& of(Life& life, const Search& search);
  Lists(Life& life, const Search& search);

  // This reads what has been added.
  void refresh(Progress progress);
  // This refreshes them unless that has been done before.
  void begin(Progress progress) {
    if (!has_begun_ || (life_.jitdump && !dump_)) refresh(progress);
  }
  // Whether a sample of that time has nothing to gain by waiting, when the recording is at `now`.
  bool is_settled(std::optional<u64> time, u64 now) const;
  bool is_final() const;
  bool are_being_written() const;
  // From now on, a list whose writer has gone is taken as it is.
  void stop_waiting(Progress progress);

  // This takes no name from a list that may be behind.
  Match find(Address address, std::optional<u64> time);

  Life& life() const { return life_; }
  bool exist() const;
  std::optional<bool> preserves_frame_pointers() const;

  // Whoever names the functions may note a number for each, which then goes with the life.
  HashMap<std::pair<const Function*, bool>, size_t> numbers;

 private:
  Life& life_;
  Search search_;
  Lists* inherited_;
  std::optional<LiveProcess> process_;
  Listing map_;
  std::optional<Listing> dump_;
  bool has_begun_ = false;
  bool has_stopped_waiting_ = false;
};

}  // namespace perfpipe::jit
