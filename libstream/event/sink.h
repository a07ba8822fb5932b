#pragma once

#include "event/record.h"
#include "event/sample.h"

namespace perfpipe {

// Takes a stream of events in time order. Readers push into a sink, and a filter is a sink that
// pushes into the next.
class Sink {
 public:
  virtual ~Sink() = default;

  virtual void on_record(const Record& record) = 0;
  // A filter may change the sample before passing it on.
  virtual void on_sample(Sample& sample) = 0;
  // The input is about to wait for more. What was held back only for speed should go on.
  virtual void on_pause() {}
  // All inputs have been read.
  virtual void on_end() {}
};

// What a sink looks at. A reader may skip the work for the rest.
struct Interest {
  bool data = true;  // false: only the header, features and attrs
  bool samples = true;
  bool sample_details = true;  // Sample::details
  bool time_order = true;
};

}  // namespace perfpipe
