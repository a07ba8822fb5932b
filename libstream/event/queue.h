#pragma once

#include <deque>
#include <memory>
#include <variant>

#include "event/sink.h"

namespace perfpipe {

// A copy of a sample that borrows nothing but its frames.
class OwnedSample {
 public:
  explicit OwnedSample(const Sample& sample);

  Sample& get() { return sample_; }
  size_t size_in_bytes() const { return size_; }

 private:
  Sample sample_;
  std::unique_ptr<char[]> memory_;
  size_t size_;
};

// Events that a stage holds back, in order.
class EventQueue {
 public:
  bool empty() const { return events_.empty(); }
  size_t size_in_bytes() const { return size_; }

  void push(const Record& record);
  void push(const Sample& sample);

  template <class OnRecord, class OnSample>
  void drain(OnRecord on_record, OnSample on_sample) {
    for (size_ = 0; !events_.empty(); events_.pop_front()) {
      auto* sample = std::get_if<OwnedSample>(&events_.front());
      sample != nullptr ? on_sample(sample->get()) : on_record(std::get<Record>(events_.front()));
    }
  }

 private:
  std::deque<std::variant<Record, OwnedSample>> events_;
  size_t size_ = 0;
};

}  // namespace perfpipe
