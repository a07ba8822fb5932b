#pragma once

#include <string>

#include "base/cursor.h"
#include "event/value.h"

namespace perfpipe::perfdata {

// A perf_event_attr of any age and either byte order. What the writer did not know of is zero.
struct Attr {
  // The values are positions among the bit-fields.
  enum class Flag : u8 {
    kInherit = 1,
    kExcludeUser = 4,
    kExcludeKernel = 5,
    kExcludeHypervisor = 6,
    kFreq = 10,
    kSampleIdAll = 18,
    kExcludeHost = 19,
    kUseClockid = 25,
  };

  u32 type = 0;
  u32 size = 0;
  u64 config = 0;
  u64 period_or_freq = 0;
  u64 sample_type = 0;
  u64 read_format = 0;
  u64 flags = 0;  // flag n is bit n
  u32 precise_ip = 0;
  u32 wakeup = 0;
  u32 bp_type = 0;
  u64 config1 = 0;
  u64 config2 = 0;
  u64 branch_sample_type = 0;
  u64 sample_regs_user = 0;
  u32 sample_stack_user = 0;
  i32 clockid = 0;
  u64 sample_regs_intr = 0;
  u32 aux_watermark = 0;
  u16 sample_max_stack = 0;
  u32 aux_sample_size = 0;
  u32 aux_action = 0;
  u64 sig_data = 0;
  u64 config3 = 0;
  u64 config4 = 0;

  // Returns the size that the attr at the cursor gives itself. Throws Malformed.
  static u32 size_at(Cursor in);
  // `in` holds the attr and nothing else. Throws Malformed.
  static Attr parse(Cursor in);

  bool has(Flag flag) const { return (flags >> static_cast<unsigned>(flag) & 1) != 0; }
  bool samples(u64 field) const { return (sample_type & field) != 0; }

  // Spells the event as one would ask perf for it, such as "cpu-clock:u".
  std::string usual_name() const;
  void describe(Fields& fields) const;
};

}  // namespace perfpipe::perfdata
