// Everything in a stream other than a sample is a Record: a type and named fields, exactly as
// NDJSON shows them. The structs here are views of the records that several tools act on, and
// their `from` functions define which fields those tools rely on.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "event/cpu_mode.h"
#include "event/object_id.h"
#include "event/value.h"

namespace perfpipe {

struct Record {
  std::string type;
  Fields fields;

  const Value& operator[](std::string_view name) const { return fields[name]; }
  // A process or thread id; -1 if absent.
  i32 task_id(std::string_view name) const;
};

inline constexpr u64 kFormatVersion = 1;

// Starts a recording.
Record header_record();
// `unit` is "offset" or "line". `input` may be empty.
Record damage_record(std::string_view input, std::string_view unit, u64 position,
                     std::string_view cause);

// An `mmap` or `mmap2` record.
struct Mapping {
  i32 pid = -1;
  CpuMode mode = CpuMode::kUser;
  Address start = 0;
  u64 size = 0;
  u64 pgoff = 0;
  bool executable = true;
  ObjectId object;

  static std::optional<Mapping> from(const Record& record);
};

// The entries of a `build_id` feature, the one entry of a `build_id` record, else nothing.
struct BuildIdEntry {
  CpuMode mode = CpuMode::kUser;
  ObjectId object;

  static std::vector<BuildIdEntry> from(const Record& record);
};

// Adds up the samples that `lost` and `lost_samples` records report.
class LossCount {
 public:
  void note(const Record& record);
  u64 total() const;

 private:
  u64 of_earlier_recordings_ = 0;
  u64 in_rings_ = 0;
  u64 in_totals_ = 0;
  u64 elsewhere_ = 0;
};

}  // namespace perfpipe
