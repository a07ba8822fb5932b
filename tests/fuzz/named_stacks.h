#pragma once

#include <cstdlib>

#include "discard.h"
#include "event/splitter.h"
#include "formats/ndjson/writer.h"
#include "io/input.h"

namespace perfpipe::testing {

// Every sample that `read` makes of the bytes must have a stack, and every frame a name or a
// reason. Writing them out touches all that they point to.
inline void check_named_stacks(void (*read)(io::Input&, Sink&), Bytes bytes) {
  struct Checker final : Stage {
    using Stage::Stage;
    void on_sample(Sample& sample) override {
      if (sample.stack.empty() || sample.count == 0) std::abort();
      for (const StackEntry& entry : sample.stack) {
        if (entry.frame->sym.empty() == entry.frame->why.empty()) std::abort();
      }
      next_.on_sample(sample);
    }
  };
  io::Output output = discarding_output();
  ndjson::Writer writer(output);
  Checker checker(writer);
  Splitter splitter(checker);
  io::Input input = io::Input::from_bytes(bytes);
  read(input, splitter);
}

}  // namespace perfpipe::testing
