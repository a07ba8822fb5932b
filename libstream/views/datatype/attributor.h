#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "code/objects/finder.h"
#include "event/recording.h"
#include "views/datatype/found_files.h"
#include "views/datatype/resolve.h"
#include "views/datatype/typed_binary.h"

namespace perfpipe::datatype {

// An accessor is an instruction that touches data.
using Accessor = std::pair<objects::Binary*, ElfAddress>;

struct Attribution {
  Hit hit;
  bool is_exact = false;         // false if the instruction was inferred from the next one
  std::string_view object_path;  // empty if the code is in no file
  // The rest is set for a hit.
  bool is_store = false;  // it may load as well
  std::optional<Address> address;
  Accessor accessor;
};

// The attributor tells which member each sample touched. An attribution's path lasts until its
// recording ends, and its hit as long as the attributor.
class Attributor {
 public:
  Attributor(objects::Finder& finder, const Log& log) : finder_(finder), log_(log) {}

  void begin(const Recording& recording) { current_.emplace(recording, finder_); }
  void end() { current_.reset(); }
  Attribution attribute(const Sample& sample);
  // This tells what the code alone shows an instruction to touch.
  Hit touched_by(const Accessor& accessor);

 private:
  // This caches the site of one frame under one timing, or the reason that it has none.
  struct FrameSite {
    Why why = Why::kNone;
    TypedBinary* object = nullptr;
    const Site* site = nullptr;
    std::vector<std::pair<const Part*, Why>> traced;
  };

  struct PerRecording {
    PerRecording(const Recording& recording, objects::Finder& finder)
        : recording(recording), files(finder, recording.origin()) {}

    const Recording& recording;
    FoundFiles files;
    HashMap<std::tuple<u32, i64, Timing>, FrameSite> sites;  // by Frame::id and skid
  };

  FrameSite analyse_frame(const Frame& frame, i64 skid, const Sample& sample, Timing timing);
  TypedBinary& typed(objects::Binary& binary) {
    return objects_.try_emplace(&binary, binary, log_).first->second;
  }
  void trace(FrameSite& known, const Hit& hit) const;

  objects::Finder& finder_;
  const Log& log_;
  std::map<objects::Binary*, TypedBinary> objects_;
  std::optional<PerRecording> current_;
};

}  // namespace perfpipe::datatype
