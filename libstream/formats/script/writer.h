#pragma once

#include <limits>
#include <string>
#include <vector>

#include "base/hash.h"
#include "event/sink.h"
#include "formats/script/fields.h"
#include "io/output.h"
#include "process/table.h"

namespace perfpipe::script {

struct Options {
  FieldChoice fields;
  std::string event;  // empty for all
  bool header = false;
  bool header_only = false;
  bool task_events = false;
  bool mmap_events = false;
  bool lost_events = false;
  bool switch_events = false;
  bool nanoseconds = false;
  bool call_graph = true;
  u64 max_stack = std::numeric_limits<u64>::max();
};

// This sink prints events in the layout of `perf script`.
class Writer final : public Sink {
 public:
  Writer(io::Output& output, const Options& options) : output_(output), options_(options) {}

  void on_begin(const Recording& recording) override { current_.emplace(recording); }
  void on_record(const Record& record) override;
  void on_sample(Sample& sample) override;
  void on_end() override;

  // This is true if addresses were printed that psym could have named.
  bool lacked_names() const { return lacked_names_; }
  // This is true if the time of day was asked of a recording that does not give it.
  bool lacked_clock() const { return lacked_clock_; }
  // This is true if there were samples, but none of the chosen event.
  bool lacked_event() const { return skipped_samples_ && !chose_samples_; }

 private:
  // Each event has its own layout of lines.
  struct Layout {
    FieldSet fields;
    bool shows_stacks = true;  // a line for each frame
    bool has_time = true;
  };

  struct Task {
    std::string_view comm;
    i32 pid;
    i32 tid;
    std::optional<u64> cpu;
    std::optional<u64> time;
  };

  struct FrameText {
    u32 fields = 0;  // that it was made for
    std::string text;
  };

  struct PerRecording {
    explicit PerRecording(const Recording& recording) : recording(recording) {}

    const Recording& recording;
    process::Table processes;
    std::vector<Record> head;  // until --header has shown it
    HashMap<u64, Layout> layouts_by_id;
    std::optional<Layout> first_layout;
    size_t event_width = 0;
    std::vector<FrameText> frame_texts;  // by Frame::id
  };

  void note_attr(const EventAttr& attr);
  Layout layout_of(const EventAttr& attr) const;
  Layout make_layout(u64 pmu_type, bool has_stacks, bool has_time) const;
  Layout layout_of(std::string_view event, const Sample& sample) const;
  std::string_view comm_of(i32 pid, i32 tid);
  bool shows(const Record& record) const;
  bool shows(std::string_view event) const;

  void write_header();
  void write_record(const Record& record);
  void write_samples(const Sample& sample, std::string_view event, u64 period);
  void append_sample(const Sample& sample, std::string_view event, u64 period,
                     const Layout& layout);
  void append_task(const Task& task, const Layout& layout);
  void append_time_of_day(u64 time);
  void append_stack(const Sample& sample, FieldSet fields);
  void append_leaf(const Sample& sample, FieldSet fields);
  void append_frame(Address ip, const Frame* frame, FieldSet fields);
  std::string frame_text(const Frame& frame, FieldSet fields) const;
  void append_escaped(std::string& text, std::string_view name) const;

  io::Output& output_;
  Options options_;
  std::optional<PerRecording> current_;
  std::string text_;
  bool lacked_names_ = false;
  bool lacked_clock_ = false;
  bool skipped_samples_ = false;
  bool chose_samples_ = false;
  bool made_private_ = false;
};

}  // namespace perfpipe::script
