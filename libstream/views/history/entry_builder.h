#pragma once

#include <functional>

#include "base/log.h"
#include "event/recording.h"
#include "event/sink.h"
#include "views/history/entry.h"

namespace perfpipe::history {

// This sink makes an entry of each window that psym has closed. It leaves out what would make equal
// stacks differ from process to process: ids of tasks, addresses, and offsets within functions.
class EntryBuilder final : public Sink {
 public:
  EntryBuilder(Labels labels, std::function<void(const Entry&)> store, const Log& log)
      : labels_(std::move(labels)), store_(std::move(store)), log_(log) {}

  void on_begin(const Recording& recording) override { current_.emplace(recording); }
  void on_record(const Record& record) override;
  void on_sample(Sample& sample) override;
  void on_end() override;

  // This counts the windows that were never closed, and so were not stored.
  u64 unclosed() const { return unclosed_; }

 private:
  struct Draft {
    std::shared_ptr<StackBook> stacks = std::make_shared<StackBook>();
    HashMap<std::pair<u32, u32>, u32> objects;  // by frame and function's start
    std::map<Source, std::map<u32, Sum>> sums;  // by stack
    u64 tally = 0;  // this sums up the samples in a way that their names and order do not change
  };

  struct PerRecording {
    explicit PerRecording(const Recording& recording) : recording(recording) {}

    const Recording& recording;
    std::vector<std::string> events;
    std::map<Window, Draft> drafts;
    u64 damaged_places = 0;  // since the last entry
  };

  u32 stack_of(const Sample& sample, Draft& draft);
  u64 rank_of(std::string_view event);
  void close(const WindowEnd& end);

  Labels labels_;
  std::function<void(const Entry&)> store_;
  const Log& log_;
  std::optional<PerRecording> current_;
  std::vector<u32> objects_;
  u64 unclosed_ = 0;
};

}  // namespace perfpipe::history
