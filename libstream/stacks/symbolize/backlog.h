#pragma once

#include <deque>
#include <variant>

#include "base/arena.h"
#include "event/sink.h"
#include "stacks/symbolize/kernel_code.h"

namespace perfpipe::symbolize {

// Holds located events while the kernel's symbols load, so that reading and unwinding need not wait
// for them. It changes only when events go on, never what they are or their order.
class Backlog final : public Sink {
 public:
  Backlog(const KernelCode& kernel, Sink& next) : kernel_(kernel), next_(next) {}

  void on_begin(const Recording& r) override { next_.on_begin(r); }
  void on_record(const Record& record) override;
  void on_sample(Sample& sample) override;
  void on_pause() override;
  void on_end() override;

 private:
  void release();

  const KernelCode& kernel_;
  Sink& next_;
  std::deque<std::variant<Record, Sample>> held_;
  Arena arena_;
  size_t size_ = 0;  // in bytes
};

}  // namespace perfpipe::symbolize
