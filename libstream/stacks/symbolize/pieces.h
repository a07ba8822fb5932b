#pragma once

#include <map>
#include <memory>

#include "base/log.h"
#include "event/sink.h"

namespace perfpipe::symbolize {

// `perf record --switch-output` cuts one run into recordings, and says what a process maps only in
// the piece where it does. This stage outlives recordings. When one carries on from the one before,
// it first repeats the names and maps of the processes that still live.
class Pieces final : public Sink {
 public:
  explicit Pieces(const Log& log) : log_(log) {}

  // Each recording has later stages of its own.
  void begin(const Recording& recording, Sink& next);
  void on_record(const Record& record) override;
  void on_sample(Sample& sample) override;
  void on_pause() override { next_->on_pause(); }
  void on_end() override;

 private:
  struct Map {
    u64 serial;
    std::shared_ptr<const Record> record;
  };

  struct Process {
    std::map<i32, std::string> comms;             // by thread
    std::map<std::pair<Address, u64>, Map> maps;  // by start and size
  };

  struct Piece {
    std::string run;  // equal for the pieces of one run: the kernel never reuses an event's id
    bool is_piece = false;
    std::optional<u64> period;  // if perf switched by time
    std::optional<u64> first_time;
    u64 last_time = 0;
    std::map<i32, Process> processes;
  };

  void note_options(const Array& command_line);
  void note_time(u64 time);
  void note_task(const Record& record);
  bool follows_earlier(u64 time) const;
  void repeat(i32 pid, const Process& process);

  const Log& log_;
  Sink* next_ = nullptr;
  Piece earlier_;
  Piece current_;
  u64 silent_pieces_ = 0;  // since `earlier_`
  u64 serial_ = 0;
};

}  // namespace perfpipe::symbolize
