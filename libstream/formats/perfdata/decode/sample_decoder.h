#pragma once

#include <array>
#include <memory>
#include <vector>

#include "event/record.h"
#include "event/sample.h"
#include "formats/perfdata/event_table.h"
#include "formats/tracepoint/tracepoints.h"

namespace perfpipe::perfdata {

// Decodes sample records into one Sample, whose views point into the record wherever they can.
class SampleDecoder {
 public:
  SampleDecoder(const EventTable& events, bool wants_details);

  // `arch` is the recording's `uname -m`, which gives registers their names.
  void set_arch(std::string_view arch);
  void set_tracing_data(tracepoint::TracingData data);

  // The sample lasts until the next call, and no longer than the record. Throws Malformed.
  Sample& decode(const RawRecord& record, const Event& event);

  // Works out the deltas of the sample last decoded. Call it once for each, in time order.
  void advance_counters();
  // Call it for every other record, in time order too.
  void note(const Record& record);

 private:
  using Counts = HashMap<u64, u64>;  // the latest value of each counter

  void read_counters(Cursor& in, const Event& event, u64 id);
  void read_callchain(Cursor& in);
  void read_rare_fields(Cursor& in, const Attr& attr);
  void read_raw(Cursor& in, const Attr& attr);
  void read_wait(Cursor payload);
  void read_branches(Cursor& in, const Attr& attr);
  void read_registers(Cursor& in, u64 mask, Registers& registers) const;
  void read_user_stack(Cursor& in);
  void read_last_details(Cursor& in, const Attr& attr);

  const EventTable& events_;
  bool wants_details_;
  std::optional<std::array<Abi, 2>> abis_;  // of 32-bit and 64-bit tasks
  std::unique_ptr<tracepoint::Tracepoints> tracepoints_;

  Sample sample_;
  std::vector<u64> callchain_;
  std::vector<Counter> counters_;
  std::vector<u64> counter_keys_;
  bool counts_per_thread_ = false;
  HashSet<i32> later_threads_;  // those that are not the first of their process
  Counts counts_;
  HashMap<i32, Counts> thread_counts_;
};

}  // namespace perfpipe::perfdata
