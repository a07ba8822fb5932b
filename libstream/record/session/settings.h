#pragma once

#include <optional>
#include <string>
#include <vector>

#include "code/objects/store.h"
#include "record/capture/target.h"

namespace perfpipe::recorder {

// These say when the output goes on in a new file. With any of them, SIGUSR2 does that too.
struct Switching {
  std::optional<u64> period;  // in nanoseconds
  std::optional<u64> size;
};

struct Settings {
  std::vector<std::string> event_lists;
  Sampling sampling;
  bool off_cpu = false;
  bool switch_events = false;
  Scope scope;
  std::vector<std::string> command;
  std::optional<u64> duration;  // in nanoseconds
  u64 delay = 0;                // likewise

  u64 ring_size = 0;  // in bytes, for each CPU; 0 chooses one
  u64 buffer_size = u64{64} << 20;
  std::string output = "-";
  std::optional<Switching> switching;
  bool keep_objects = true;
  u64 cache_size = objects::Store::kDefaultCapacity;
  bool jit = false;
  bool quiet = false;

  std::vector<std::string> command_line;  // the recorder's own, up to the command's name
};

}  // namespace perfpipe::recorder
