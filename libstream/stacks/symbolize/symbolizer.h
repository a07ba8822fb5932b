#pragma once

#include <memory>

#include "event/sink.h"
#include "stacks/sites/library.h"
#include "stacks/symbolize/pieces.h"
#include "stacks/symbolize/summary.h"

namespace perfpipe::symbolize {

struct Settings : sites::Settings {
  bool ids_on_all_frames = false;
  bool merge = false;
  u64 window_ms = 0;  // 0 merges the whole recording
  bool keep_command_line = false;
};

// All of psym between its reader and its writer. Each recording gets a line of stages of its own:
//   [CountChains] -> Track -> Hold -> Unwind -> NameAhead -> Waits -> [Merge] -> Name -> Redact
class Symbolizer final : public Sink {
 public:
  Symbolizer(const Settings& settings, const Log& log, Sink& output);
  ~Symbolizer() override;

  void on_begin(const Recording& recording) override;
  void on_record(const Record& record) override { pieces_.on_record(record); }
  void on_sample(Sample& sample) override { pieces_.on_sample(sample); }
  void on_pause() override;
  void on_end() override { pieces_.on_end(); }

  // Says what was missing, and how to get it. Returns whether anything was.
  bool report_shortfalls() const { return summary_.report(library_.log()); }

 private:
  struct Stages;

  const Settings& settings_;
  Sink& output_;
  sites::Library library_;
  Summary summary_;
  std::unique_ptr<Stages> stages_;
  Pieces pieces_;
  u64 evicted_at_ = 0;
};

}  // namespace perfpipe::symbolize
