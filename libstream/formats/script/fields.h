#pragma once

#include <array>
#include <optional>

#include "base/types.h"

namespace perfpipe::script {

// These are the columns that `perf script -F` can choose.
enum class Column : u8 {
  kComm,
  kPid,
  kTid,
  kCpu,
  kTod,
  kTime,
  kPeriod,
  kEvent,
  kTrace,
  kAddr,
  kDataSrc,
  kWeight,
  kInsLat,
  kIp,
  kSym,
  kSymoff,
  kDso,
  kSrcline,
  kIregs,
  kUregs,
  kBrstack,
  kPhysAddr,
  kDataPageSize,
  kCodePageSize,
};

struct FieldSet {
  u32 bits = 0;

  bool has(Column field) const { return (bits >> static_cast<unsigned>(field) & 1) != 0; }
};

// This holds what the -F options ask for. As in perf, each kind of event has its own fields.
class FieldChoice {
 public:
  // The option is "[KIND:]FIELD,…" or "[KIND:]+FIELD,-FIELD,…". Any other throws UsageError.
  void apply(std::string_view option);

  FieldSet of(u64 pmu_type, bool shows_stacks) const;

 private:
  struct Choice {
    std::optional<u32> instead;
    u32 added = 0;
    u32 removed = 0;
  };

  std::array<Choice, 6> by_pmu_type_;
};

}  // namespace perfpipe::script
