#pragma once

#include <vector>

#include "event/sink.h"
#include "formats/ndjson/codecs.h"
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

  Parser parser_;
  StackParser stack_parser_;
  Sample sample_;
  std::vector<StackEntry> stack_;
  Storage storage_;
};

}  // namespace perfpipe::ndjson
