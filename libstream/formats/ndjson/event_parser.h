#pragma once

#include <deque>
#include <string>
#include <vector>

#include "event/sink.h"
#include "formats/ndjson/dom.h"
#include "formats/ndjson/stack_parser.h"

namespace perfpipe::ndjson {

// Turns one JSON document into one event.
class EventParser {
 public:
  // Gives the event to `sink`, or returns why the text is not JSON. Throws BadEvent if it is JSON
  // but no event. `json` must be followed by simdjson's padding.
  simdjson::error_code deliver(std::string_view json, Sink& sink);

 private:
  bool read_compact_sample(std::string_view json);
  void start_sample();
  void set_fields(simdjson::dom::object members);
  void set_field(const Member& member);
  std::string_view as_bytes(const Member& member);
  void read_callchain(const Member& member);
  void read_counters(const Member& member);
  void read_registers(const Member& member);
  void read_user_stack(const Member& member);

  Parser parser_;
  StackParser stack_parser_;
  Sample sample_;
  // What the sample's views borrow.
  std::vector<StackEntry> stack_;
  std::vector<u64> callchain_;
  std::vector<Counter> counters_;
  std::deque<std::string> decoded_;
};

}  // namespace perfpipe::ndjson
