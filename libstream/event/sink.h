#pragma once

#include "event/record.h"
#include "event/sample.h"

namespace perfpipe {

class Recording;

// Takes the events of one recording after another, each in time order. Readers push into a sink,
// and a stage is a sink that pushes into the next.
class Sink {
 public:
  virtual ~Sink() = default;

  // The recording learns from each record before the sink sees it, and lasts until on_end returns.
  virtual void on_begin(const Recording& /*recording*/) {}
  virtual void on_record(const Record& /*record*/) {}
  // A stage may change the sample before passing it on.
  virtual void on_sample(Sample& sample) = 0;
  // The input is about to wait for more. What was held back only for speed should go on. While the
  // input stays silent, this comes again several times a second.
  virtual void on_pause() {}
  // The recording is over. Its frames go with it, and the next one's are numbered from 0 again.
  virtual void on_end() {}
};

// Passes on whatever it does not override.
class Stage : public Sink {
 public:
  explicit Stage(Sink& next) : next_(next) {}

  void on_begin(const Recording& recording) override { next_.on_begin(recording); }
  void on_record(const Record& record) override { next_.on_record(record); }
  void on_sample(Sample& sample) override { next_.on_sample(sample); }
  void on_pause() override { next_.on_pause(); }
  void on_end() override { next_.on_end(); }

 protected:
  Sink& next_;
};

// What a sink looks at. A reader may skip the work for the rest.
struct Interest {
  bool data = true;            // false: only the header, features and attrs
  bool sample_details = true;  // Sample::details
};

}  // namespace perfpipe
