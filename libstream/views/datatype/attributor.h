#pragma once

#include <map>
#include <memory>
#include <tuple>
#include <vector>

#include "code/objects/finder.h"
#include "event/recording.h"
#include "views/datatype/resolve.h"

namespace perfpipe::datatype {

struct Attribution {
  Hit hit;
  bool is_exact = false;         // false if the instruction was inferred from the next one
  std::string_view object_path;  // empty if the code is in no file
};

// The attributor tells which member each sample touched. It analyses each function and each address
// once. An attribution's path lasts until its recording ends, and its hit as long as the
// attributor.
class Attributor {
 public:
  Attributor(objects::Finder& finder, const Log& log) : finder_(finder), log_(log) {}

  void begin(const Recording& recording) { current_.emplace(recording); }
  void end() { current_.reset(); }
  Attribution attribute(const Sample& sample);

 private:
  struct Object {
    Why why = Why::kNone;
    elf::File* file = nullptr;
    std::unique_ptr<Program> program;
    std::map<const types::FunctionScopes*, typeflow::Analysis> functions;
    std::map<std::pair<ElfAddress, Timing>, Site> sites;
  };

  // This caches the site of one frame under one timing, or the reason that it has none.
  struct FrameSite {
    Why why = Why::kNone;
    Program* program = nullptr;
    const Site* site = nullptr;
    std::vector<std::pair<const Part*, Why>> traced;
  };

  struct PerRecording {
    explicit PerRecording(const Recording& recording) : recording(recording) {}

    const Recording& recording;
    StringMap<Object*> objects;                              // by ObjectId::key
    HashMap<std::tuple<u32, i64, Timing>, FrameSite> sites;  // by Frame::id and skid
  };

  FrameSite analyse_frame(const Frame& frame, i64 skid, const Sample& sample, Timing timing);
  Object* object_of(const Frame& frame, const Sample& sample);
  void trace(FrameSite& known, const Hit& hit) const;

  objects::Finder& finder_;
  const Log& log_;
  std::map<objects::Binary*, Object> objects_;
  std::optional<PerRecording> current_;
};

}  // namespace perfpipe::datatype
