#pragma once

#include <deque>
#include <map>
#include <tuple>

#include "code/objects/build_id_table.h"
#include "code/objects/finder.h"
#include "process/table.h"
#include "profile/labels.h"
#include "views/annotate/generated_code.h"
#include "views/datatype/found_files.h"

namespace perfpipe::annotate {

// The locator finds each frame's place in the code that ran, and labels the frame with the number
// of that place. Only an innermost frame names its file exactly, so callers are found by the maps.
class Locator final : public profile::Labels {
 public:
  // Names that are no frames, such as "[truncated]", have this label.
  static constexpr u32 kNowhere = ~u32{0} - 1;

  Locator(objects::Finder& finder, const objects::SearchPaths& paths, const Log& log)
      : finder_(finder), paths_(paths), log_(log) {}

  void begin(const Recording& recording);
  void end() { kept_.back().origin = current_->recording.origin(); }
  void note(const Record& record) override;
  // Processes that run different builds may share a frame, so the sample gets one for each place.
  void rewrite(Sample& sample);
  // A caller that no map explained joins the routine of its name, if there is just one.
  void finish();

  u32 of_frame(const Frame& frame) override { return current_->first_place + frame.id; }
  u32 of_name(std::string_view /*name*/) override { return kNowhere; }
  u32 of_comm(std::string_view /*comm*/) override { return kNowhere; }

  const std::vector<Place>& places() const { return places_; }
  const std::deque<Routine>& routines() const { return routines_; }
  // This finds the routine's code and calls `list`, again if the file was overwritten meanwhile.
  void with_code(u32 routine, const std::function<void(const Routine&)>& list);

 private:
  struct PerRecording {
    PerRecording(const Recording& recording, objects::Finder& finder, u32 first_place)
        : recording(recording),
          build_ids(recording),
          files(finder, recording.origin()),
          first_place(first_place) {}

    const Recording& recording;
    objects::BuildIdTable build_ids;
    datatype::FoundFiles files;
    u32 first_place;
    process::Table processes;
    std::deque<Frame> frames;                                   // one for each place
    HashMap<std::tuple<u32, u32, u64>, const Frame*> by_place;  // by frame, routine and offset
    HashMap<std::tuple<u32, i32, Address>, const Frame*> by_process;  // by frame, pid and ip
  };

  // This much of a recording is needed after its end, to find the code that is shown.
  struct Kept {
    Kept(const objects::SearchPaths& paths, const Log& log) : generated(paths, origin, log) {}

    Origin origin;
    GeneratedCode generated;
  };

  struct InFile {
    ObjectId object;
    FileOffset offset;
    std::optional<u64> mapped_at;
  };

  const Frame& frame_for(const StackEntry& entry, Address ip, bool is_caller, const Sample& sample);
  std::optional<InFile> file_of(const StackEntry& entry, Address ip, const Sample& sample);
  std::optional<u64> find_in_file(Routine& routine, const StackEntry& entry, Address ip,
                                  const Sample& sample);
  void defer_to_kernel(Routine& routine, const Frame& frame);
  u32 number_of(Routine routine);

  objects::Finder& finder_;
  const objects::SearchPaths& paths_;
  const Log& log_;
  std::deque<Kept> kept_;
  std::optional<PerRecording> current_;
  std::vector<StackEntry> stack_;
  std::vector<Place> places_;
  std::deque<Routine> routines_;
  std::map<std::tuple<objects::Binary*, u64, std::string>, u32> numbers_;
};

}  // namespace perfpipe::annotate
