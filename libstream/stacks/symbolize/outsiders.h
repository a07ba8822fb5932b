#pragma once

#include "event/sink.h"

namespace perfpipe::symbolize {

// The kernel gives pid 0 to the idle task, and also to every task outside the recorder's pid
// namespace. This tells them apart by their named stacks, so that only the first is "swapper".
class Outsiders final : public Stage {
 public:
  static constexpr std::string_view kComm = "[other-namespace]";

  using Stage::Stage;

  void on_record(const Record& record) override;
  void on_sample(Sample& sample) override;

 private:
  bool is_outsider(const Sample& sample);

  bool has_seen_any_ = false;
};

}  // namespace perfpipe::symbolize
