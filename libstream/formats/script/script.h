#pragma once

#include <limits>
#include <string>
#include <vector>

#include "base/hash.h"
#include "event/sink.h"
#include "formats/script/script_fields.h"
#include "io/output.h"

namespace perfpipe::script {

struct ScriptOptions {
  ScriptFieldChoice fields;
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

// Prints events in the layout of `perf script`.
class ScriptWriter final : public Sink {
 public:
  ScriptWriter(io::Output& output, const ScriptOptions& options)
      : output_(output), options_(options) {}

  void on_record(const Record& record) override;
  void on_sample(Sample& sample) override;
  void on_end() override;

  // Whether addresses were printed that psym could have named.
  bool lacked_names() const { return lacked_names_; }

 private:
  // How the lines of one event look.
  struct Layout {
    ScriptFields fields;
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

  void note_attr(const EventAttr& attr);
  void note_names(const Record& record);
  Layout make_layout(u64 pmu_type, bool has_stacks, bool has_time) const;
  Layout layout_of(std::string_view event, const Sample& sample) const;
  std::string_view comm_of(i32 tid);
  bool shows(const Record& record) const;

  void write_header();
  void write_record(const Record& record);
  void write_samples(const Sample& sample, std::string_view event, u64 period);
  void append_sample(const Sample& sample, std::string_view event, u64 period,
                     const Layout& layout);
  void append_task(const Task& task, const Layout& layout);
  void append_stack(const Sample& sample, ScriptFields fields);
  void append_place(const Sample& sample, ScriptFields fields);
  void append_frame(Address ip, const Frame* frame, ScriptFields fields);
  std::string frame_text(const Frame& frame, ScriptFields fields) const;
  void append_safely(std::string& text, std::string_view name) const;

  io::Output& output_;
  ScriptOptions options_;
  std::vector<Record> head_;  // until --header has shown it
  StringMap<Layout> layouts_;
  HashMap<u64, Layout> layouts_by_id_;
  std::optional<Layout> first_layout_;
  size_t event_width_ = 0;
  HashMap<i32, std::string> comms_;
  std::string unknown_comm_;
  std::vector<FrameText> frame_texts_;
  std::string text_;
  bool lacked_names_ = false;
};

}  // namespace perfpipe::script
