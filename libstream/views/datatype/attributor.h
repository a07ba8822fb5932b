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

// Tells which member each sample touched. Each function is analysed once, and so is each address.
// What it returns lasts as long as it and the samples' frames do.
class Attributor {
 public:
  Attributor(objects::Finder& finder, const Log& log) : finder_(finder), log_(log) {}

  void begin(const Recording& recording);
  void note(const Record& record) { events_.note(record); }
  Attribution attribute(const Sample& sample);

 private:
  struct Object {
    Why why = Why::kNone;
    elf::File* file = nullptr;
    std::unique_ptr<Program> program;
    std::map<const types::FunctionScopes*, Analysis> functions;
    std::map<std::pair<ElfAddress, Timing>, Site> sites;
  };

  // What is known of one frame under one timing.
  struct Known {
    Why why = Why::kNone;
    Program* program = nullptr;
    const Site* site = nullptr;
    std::vector<std::pair<const Part*, Why>> traced;
  };

  Known look_into(const Frame& frame, i64 shift, const Sample& sample, Timing timing);
  Object* object_of(const Frame& frame, const Sample& sample);
  void trace(Known& known, const Hit& hit) const;

  objects::Finder& finder_;
  const Log& log_;
  const Origin* origin_ = nullptr;
  EventKinds events_;
  std::map<objects::Binary*, Object> objects_;
  StringMap<Object*> by_identity_;                      // in this recording
  HashMap<std::tuple<u32, i64, Timing>, Known> known_;  // by frame and shift, in this recording
};

}  // namespace perfpipe::datatype
