#pragma once

#include <string>
#include <vector>

#include "base/log.h"
#include "event/sink.h"
#include "formats/folded/folded_reader.h"
#include "profile/events.h"
#include "profile/labels.h"
#include "profile/selection.h"

namespace perfpipe::profile {

enum class Weighting : u8 { kPeriod, kSamples };

struct FolderOptions {
  Selection selection;
  Weighting weighting = Weighting::kPeriod;
  bool keep_comm = true;        // each stack starts with a comm's label
  bool folded_has_comm = true;  // the first name of a folded line is a comm rather than a frame
  bool data = false;            // the type and member that ptype found go on top
};

// Adds up samples and folded lines by the labels that a view gives their frames. After the first
// sight of a frame, a sample costs an array look-up for each frame and one hash of the result.
class Folder final : public Sink {
 public:
  Folder(FolderOptions options, Labels& labels, const Log& log)
      : options_(std::move(options)), labels_(labels), log_(log) {}

  void on_begin(const Recording& recording) override { recording_ = &recording; }
  void on_end() override;
  void on_record(const Record& record) override;
  void on_sample(Sample& sample) override;
  void on_folded(const folded::FoldedLine& line);

  // Either ends the work, and reports in the log what the result leaves out. See Events.
  Profile take_one(std::string_view event);
  std::vector<Profile> take_all();

 private:
  static constexpr u32 kUnseen = ~u32{0};

  struct Known {
    u32 label = kUnseen;
    u8 verdicts = 0;
  };
  struct KnownNames {
    Interner names;
    std::vector<Known> known;
  };

  void start_stack(std::string_view comm);
  void push(Known known);
  void push_frames(std::span<const StackEntry> innermost_first);
  void push_data(const Value& data);
  Known know_frame(const Frame& frame);
  Known know_name(std::string_view name);
  Known know_comm(std::string_view comm);
  void report(u64 samples, u64 filtered) const;

  FolderOptions options_;
  Labels& labels_;
  const Log& log_;

  std::vector<Known> frames_;  // by Frame::id
  KnownNames names_;
  KnownNames comms_;
  std::vector<u32> stack_;  // the one being built
  u8 verdicts_ = 0;         // on it

  Events events_;
  StackTable folded_;
  Weight folded_filtered_;
  const Recording* recording_ = nullptr;
  u64 lost_ = 0;
  bool saw_data_ = false;
};

}  // namespace perfpipe::profile
