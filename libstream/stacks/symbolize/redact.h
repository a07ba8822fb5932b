#pragma once

#include <string>
#include <vector>

#include "event/sink.h"

namespace perfpipe::symbolize {

// psym's output is meant to be shared. This keeps out of it what a profile does not need and its
// owner may not want seen: the command's arguments, the paths of data files, and registers.
class Redact final : public Stage {
 public:
  struct Keep {
    bool command_line = false;
    bool data_maps = false;  // if samples have data addresses for them to explain
  };

  Redact(Keep keep, Sink& next) : Stage(next), keep_(keep) {}

  void on_record(const Record& record) override;
  void on_sample(Sample& sample) override;

 private:
  void announce_if_command(const Comm& comm);
  // perf records addresses, registers and data maps whenever it copies stacks.
  bool is_data_unasked() const { return has_stack_copies_ && lacks_data_option_; }

  Keep keep_;
  bool has_addresses_ = false;
  bool has_stack_copies_ = false;
  bool lacks_data_option_ = false;
  std::vector<std::string> command_line_;  // until the command is known
};

}  // namespace perfpipe::symbolize
