// Everything in a stream other than a sample is a Record. It keeps its type and fields exactly as
// NDJSON shows them, so that unknown ones pass through. What the tools act on is read from those
// fields once, into one of the structs below.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "event/cpu_mode.h"
#include "event/losses.h"
#include "event/object_id.h"
#include "event/value.h"
#include "event/window.h"

namespace perfpipe {

// Whom a record is about, and where and when it was written.
struct Stamp {
  i32 pid = -1;
  i32 tid = -1;
  i32 running_pid = -1;  // the task that was on the CPU, which may be another
  i32 running_tid = -1;
  std::optional<u64> time;  // 0 for what a recorder made up from /proc
  std::optional<u64> cpu;
  u64 event_id = 0;

  std::optional<u64> real_time() const { return time == 0 ? std::nullopt : time; }
};

// The first record of a recording.
struct Header {
  static constexpr u64 kFormatVersion = 1;
  u64 version = kFormatVersion;
  bool promises_end = false;  // without an End, the recording was cut short
};

// The last line of NDJSON whose writer finished. Stages hear of it as Sink::on_end.
struct End {};

struct Feature {
  std::string name;
  Value value;
};

// How an event was configured.
struct EventAttr {
  std::string event;
  std::string unit;  // what a period counts, where the name does not say: "bytes", "nanoseconds"
  std::optional<u64> pmu_type;
  u64 config = 0;
  u64 precise_ip = 0;
  u64 breakpoint_type = 0;
  u64 breakpoint_size = 0;
  u64 max_stack = 0;  // 0 if the kernel's default applied
  u64 stack_copy_size = 0;
  bool has_stacks = false;
  bool has_times = false;
  bool maps_have_build_ids = false;
  bool has_maps = false;      // the event brings map records
  bool has_switches = false;  // and context switch records
  bool has_addresses = false;
  std::vector<u64> ids;
};

// An `mmap` or `mmap2` record.
struct Mapping {
  i32 pid = -1;
  CpuMode mode = CpuMode::kUser;
  Address start = 0;
  u64 size = 0;
  u64 pgoff = 0;
  bool executable = true;
  ObjectId object;

  Address end() const { return start + std::min(size, ~start); }
};

// The `build_id` feature, or a `build_id` record, which has one entry.
struct BuildIdList {
  struct Entry {
    CpuMode mode = CpuMode::kUser;
    ObjectId object;
  };
  std::vector<Entry> entries;
};

struct Comm {
  std::string name;
  bool is_exec = false;
};

struct Fork {
  i32 parent_pid = -1;
  i32 parent_tid = -1;
  bool is_synthesized = false;  // the task was running already
};

struct Exit {
  i32 parent_pid = -1;
  i32 parent_tid = -1;
};

// A `switch` or `switch_cpu_wide` record.
struct Switch {
  bool is_out = false;
  bool is_preempted = false;
  // The task that takes over, or that ran before. Only a CPU-wide record has it.
  std::optional<i32> other_pid;
  std::optional<i32> other_tid;
};

// A `lost` or `lost_samples` record.
struct Lost {
  enum class Kind : u8 {
    kRingFull,
    kSamples,
    kClosingTotal,  // perf appends these, and they repeat what kRingFull has said
    kFiltered,      // samples that a filter dropped on purpose
    kDataMaps,
    kTracking,  // records of tasks and their code: no map is known until a count of 0 follows
  };
  Kind kind = Kind::kRingFull;
  u64 count = 0;
};

// The kernel paused an event that interrupted too often.
struct Throttle {};

// An event's closing `read` record. It ran for less long than it was enabled if it had to take
// turns on the CPU's counters.
struct CounterTimes {
  u64 enabled = 0;
  u64 running = 0;
};

// Kernel code with no file, such as a BPF program, was loaded or unloaded.
struct Ksymbol {
  Address start = 0;
  u64 size = 0;
  std::string name;
  bool is_unloaded = false;
};

// Hardware trace that the reader skipped.
struct Auxtrace {
  u64 size = 0;
};

// The name of a cgroup, which samples give by its id.
struct Cgroup {
  u64 id = 0;
  std::string path;
};

// All the sums of a window have come. Late samples open it again, and it gets another of these.
struct WindowEnd {
  Window window;
  Losses losses;  // what the records of loss and damage have said of it
  u64 late = 0;   // this numbers a recording's late ends, from 1
};

// A history has only the totals of what its recordings lost.
struct StoredLosses {
  Losses losses;
};

// A part of the input could not be read.
struct Damage {
  enum class Unit : u8 { kOffset, kLine };
  std::string input;  // may be empty
  Unit unit = Unit::kOffset;
  u64 position = 0;
  std::string cause;
  u64 unlisted = 0;  // how many more places got no record

  std::string_view unit_name() const { return unit == Unit::kLine ? "line" : "offset"; }
};

class Record {
 public:
  using Body = std::variant<std::monostate, Header, End, Throttle, Feature, EventAttr, Mapping,
                            BuildIdList, Comm, Fork, Exit, Switch, Lost, CounterTimes, Ksymbol,
                            Auxtrace, Cgroup, WindowEnd, StoredLosses, Damage>;

  Record(std::string type, Fields fields);
  explicit Record(const Header& header);
  explicit Record(const Damage& damage);
  explicit Record(const WindowEnd& end);
  Record(const Record&);
  Record(Record&&) noexcept;
  Record& operator=(const Record&);
  Record& operator=(Record&&) noexcept;
  ~Record();

  // Null if the record is of another type.
  template <class T>
  const T* as() const {
    return std::get_if<T>(&body_);
  }
  template <class T>
  bool is() const {
    return std::holds_alternative<T>(body_);
  }
  const Stamp& stamp() const { return stamp_; }

  // The record as it is written. These are for readers and writers.
  const std::string& type() const { return type_; }
  const Fields& fields() const { return fields_; }

 private:
  std::string type_;
  Fields fields_;
  Stamp stamp_;
  Body body_;
};

}  // namespace perfpipe
