#pragma once

#include <set>

#include "base/log.h"
#include "event/sink.h"
#include "io/output.h"
#include "views/history/query.h"

namespace perfpipe::history {

// An answer adds up what a place finds, and writes it as psym's merged NDJSON. The same entries
// give the same bytes from either kind of place.
class Answer {
 public:
  explicit Answer(const Query& query) : step_ms_(query.step_ms) {}

  // The stacks of all sums are numbered by this book.
  const std::shared_ptr<StackBook>& stacks() const { return stacks_; }
  void add_sums(u64 step_start_ms, const Source& source, u64 rank, std::span<const Sum> sums);
  void add_windows(u64 count, Window span, const Losses& losses, const std::string& host);
  void add_damage(Damage damage) { damage_.push_back(std::move(damage)); }

  // This keeps only what `-e NAME` means. It throws UsageError if that is no event of the answer.
  void keep_event(const std::string& name);
  void write(io::Output& output) const;
  // This says if the answer is empty or damaged. The result is true if it is damaged.
  bool report(const Log& log) const;

 private:
  using Group = std::pair<u64, Source>;

  void write_head(Sink& sink) const;
  std::string start_of_lines(const Group& group) const;

  u64 step_ms_;
  std::shared_ptr<StackBook> stacks_ = std::make_shared<StackBook>();
  std::map<Group, HashMap<u32, Sum>> groups_;
  std::map<std::string, u64> ranks_;  // by event
  std::set<std::string> hosts_;
  u64 window_count_ = 0;
  Window span_{kLatestMillisecond, 0};
  Losses losses_;
  std::vector<Damage> damage_;
};

}  // namespace perfpipe::history
