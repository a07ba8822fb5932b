#pragma once

#include <functional>
#include <map>

#include "base/hash.h"
#include "stacks/waits/timeline.h"

namespace perfpipe::waits {

// The stage after Unwind. Where a recording has context switches and the stacks of waiting threads,
// it pairs them into samples of `off-cpu`. Any other recording passes through untouched.
class Waits final : public Stage {
 public:
  struct Options {
    std::function<std::string_view(const Sample&)> comm_of;
    // Whether an earlier stage is holding back events of this thread, while others go on.
    std::function<bool(i32 tid)> is_behind = [](i32) { return false; };
    bool keep_switches = true;  // of other recorders, even once they have been paired
  };

  Waits(sites::SiteTable& sites, Options options, Sink& next)
      : Stage(next), sites_(sites), options_(std::move(options)) {}

  void on_record(const Record& record) override;
  void on_sample(Sample& sample) override {
    mode_ == Mode::kPassing ? next_.on_sample(sample) : take(sample);
  }
  void on_end() override;

  bool is_passing() const { return mode_ == Mode::kPassing; }

 private:
  enum class Mode : u8 { kPassing, kReadingAttrs, kConverting, kPairing };

  void note_attr(const Record& record);
  void choose_mode();
  void take(Sample& sample);
  void convert(Sample& sample);
  void pair(Sample& sample, u64 time);
  void pass_on_as_time(Sample& sample, u64 period);

  void pair(const Record& record, u64 time);
  void note_switch(const Switch& change, const Stamp& stamp, u64 time);
  void note_exec(const Stamp& stamp, u64 time);
  void advance_to(u64 time);
  Timeline* find(i32 tid);
  Timeline* follow(i32 pid, i32 tid, u64 time);
  Timeline& start(i32 pid, i32 tid, Timeline::State state, u64 time);
  void finish(i32 tid, u64 time);

  sites::SiteTable& sites_;
  Options options_;
  Sources sources_;
  Mode mode_ = Mode::kPassing;
  bool has_chosen_ = false;
  SiteId unknown_{};

  std::map<i32, Timeline> threads_;
  HashMap<i32, u64> births_;  // of threads that have yet to run
  HashSet<i32> exited_;       // a CPU still reports the last switches of these
  std::optional<u64> first_time_;
  u64 latest_time_ = 0;
  u64 caught_up_at_ = 0;
};

}  // namespace perfpipe::waits
