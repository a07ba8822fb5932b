#pragma once

#include "base/cursor.h"
#include "code/jit/jit_table.h"
#include "code/jit/jitdump_format.h"

namespace perfpipe::jit {

class JitdumpReader {
 public:
  // Its times count only if the recording used the same clock.
  explicit JitdumpReader(bool clock_is_monotonic) : has_times_(clock_is_monotonic) {}

  // This takes the part of the file that it has not seen, and returns how much of that it used:
  // the runtime may be in the middle of writing the rest.
  size_t read(Bytes bytes, JitTable& table);

  bool has_times() const { return has_times_; }
  bool is_from_agent() const { return header_ && header_->writer == dump::kWrittenByAgent; }
  // All that happened before this is in the table.
  u64 latest_time() const { return latest_time_; }
  u64 first_time() const { return header_ ? header_->time : 0; }

 private:
  size_t read_header(Bytes bytes);
  void read_record(dump::Kind kind, u64 time, Cursor body, JitTable& table);
  void read_load(u64 time, Cursor body, JitTable& table);
  void read_move(u64 time, Cursor body, JitTable& table);
  Function& add(Function function, u64 time, JitTable& table);

  bool has_times_;
  std::optional<dump::Header> header_;
  std::endian order_ = std::endian::native;
  std::optional<u32> pid_;
  u64 latest_time_ = 0;
  Body next_body_;
  HashMap<u64, Function*> by_index_;
  HashMap<Address, Function*> by_start_;
};

}  // namespace perfpipe::jit
