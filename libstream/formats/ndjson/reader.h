#pragma once

#include <memory>

#include "event/sink.h"
#include "io/input.h"

namespace perfpipe::ndjson {

class EventParser;

// Reads NDJSON, and whatever jq and editors make of it. A document that is not an event becomes a
// `damage` record, and reading goes on with the next.
class Reader {
 public:
  Reader();
  ~Reader();

  // The frames that samples point to are shared by all inputs, and last until the next header.
  void read(io::Input& input, Sink& sink);

 private:
  std::unique_ptr<EventParser> parser_;
};

}  // namespace perfpipe::ndjson
