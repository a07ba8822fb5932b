#pragma once

#include "code/jit/jitdump.h"
#include "code/jit/list_file.h"
#include "code/jit/perf_map.h"
#include "code/jit/tail.h"

namespace perfpipe::jit {

// How far a recording has been read.
struct Progress {
  u64 time = 0;  // of its latest event
  bool has_ended = false;
  bool has_waited_enough = false;  // for what it may yet say of a process that has gone
};

// One perf map or jitdump, read on as it grows.
class Listing {
 public:
  Listing(const Life& life, JitFormat format, const Search& search);

  void refresh(const std::optional<LiveProcess>& process, Progress progress);

  // Whether nothing that is still to come could change what it says of that time.
  bool is_settled(std::optional<u64> time) const;
  // Whether the runtime may have had code by then that it has not written out.
  bool is_behind(std::optional<u64> time) const;
  bool is_final() const { return is_final_; }

  JitTable::Match find(Address address, std::optional<u64> time) const;

  const ListFile& file() const { return file_; }
  bool exists() const { return size_ > 0 && claim_ != ListFile::Claim::kRefuted; }
  std::optional<bool> preserves_frame_pointers() const {
    return contents_->map.preserves_frame_pointers();
  }

 private:
  struct Contents {
    JitTable table;
    PerfMapReader map;
    JitdumpReader dump;
    Tail used{};
  };

  void look_for_file(const std::optional<LiveProcess>& process);
  void start_again();
  void read_on();
  void finish_from_original(const std::optional<LiveProcess>& process);
  u64 modified_at() const;
  bool has_times() const { return format_ == JitFormat::kJitdump && contents_->dump.has_times(); }
  bool is_cut() const;
  runtimes::Writing writing() const;
  u64 delay() const;

  const Life& life_;
  JitFormat format_;
  Search search_;

  ListFile file_;
  ListFile::Claim claim_ = ListFile::Claim::kSure;
  std::unique_ptr<Contents> contents_;
  std::vector<std::unique_ptr<Contents>> earlier_contents_;  // Their functions may be in use.
  u64 size_ = 0;
  u64 modified_ = 0;
  u64 read_at_ = 0;  // all that the runtime had written by this time has been read
  bool is_final_ = false;
};

}  // namespace perfpipe::jit
