#pragma once

#include <functional>
#include <vector>

#include "event/sink.h"
#include "formats/perfdata/decode/deferred_chains.h"
#include "formats/perfdata/decode/event_names.h"
#include "formats/perfdata/decode/sample_decoder.h"
#include "formats/perfdata/features.h"

namespace perfpipe::perfdata {

// Gives meaning to one recording's features and records, whatever container they came in, and
// passes them to the sink. A record that makes no sense is noted as damage, and the next is read.
class Decoder {
 public:
  // Sends the `header`.
  Decoder(Sink& sink, const Interest& interest);

  const Interest& interest() const { return interest_; }
  EventTable& events() { return events_; }
  EventNames& names() { return names_; }

  void take_feature(u64 number, Cursor payload);
  void take(const RawRecord& record);

  // Every name has come, so the attrs can be sent. Pipe mode gets there by itself.
  void end_head();
  bool is_done() const { return !interest_.data && !in_head_; }

  // `file` is given for the files of a directory.
  void note_damage(u64 offset, std::string_view cause, std::string_view file = "");
  // Notes what `work` throws as Malformed, and returns false if it did.
  bool attempt(const std::function<void()>& work, std::string_view file = "");

  // The stream has stopped between records. That is damage if it promised an end and had none.
  void expect_end(u64 offset);
  // Sends whatever is still held, and then the damage.
  void finish();

 private:
  // Returns null after damage.
  Sample* decode_sample(const RawRecord& record);
  void take_sample(const RawRecord& record);
  void take_from_kernel(const RawRecord& record);
  void take_from_recorder(const RawRecord& record);
  void take_tracing_data(Cursor payload);
  void learn_from(const RawRecord& record, const Fields& fields);
  std::optional<Record> decode(const RawRecord& record);
  bool are_all_named();
  void announce_events();
  void send(Record record);
  void send_sample(Sample& sample);
  void send_after_waiting(const RawRecord& record, const DeferredChains::Chain* user_frames);

  Sink& sink_;
  Interest interest_;
  EventTable events_;
  EventNames names_;
  SampleDecoder samples_;
  DeferredChains deferred_;
  u64 cpu_count_ = 0;
  bool is_ours_ = false;
  bool awaits_end_ = false;

  bool in_head_ = true;
  size_t named_ = 0;
  size_t announced_ = 0;
  std::vector<Record> held_;  // these wait until the attrs have their names
  u64 held_size_ = 0;
  std::vector<Damage> damage_;
  u64 damage_count_ = 0;
};

}  // namespace perfpipe::perfdata
