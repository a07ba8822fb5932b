#pragma once

#include <optional>
#include <string_view>

#include "event/object_id.h"
#include "event/value.h"

namespace perfpipe {

inline const ObjectId kNoObject;

// A place in code. It has no run-time address, so all processes that map an object share its
// frames, and whatever is derived from a frame is worked out once.
//
// A frame that has reached a sink stays as it is and where it is until its recording ends, and so
// does all that it points to.
struct Frame {
  // Dense, from 0, among the frames of one recording: an index for a sink's own tables.
  u32 id = 0;

  bool kernel = false;
  bool inlined = false;
  bool jit = false;
  bool interrupted = false;  // the address is the next instruction to run, not a return address
  bool gap = false;          // its caller is missing from the stack, or may be
  bool doubtful = false;     // the name is from a list that may not hold for the sample's time
  std::string_view sym;      // empty if unnamed
  std::optional<u64> off;    // from the start of the symbol that holds the code
  // The path is `dso`, empty with no map; the rest comes with dso_off.
  const ObjectId* object = &kNoObject;
  std::optional<FileOffset> dso_off;
  std::optional<FileOffset> fn_off;  // where the function starts, if it has bounds but no name
  std::string_view file;
  u32 line = 0;
  std::string_view why;  // the reason that there is no name
  const Fields* unknown_fields = nullptr;
};

// Inside psym, a frame is a site from when it is found until it is named: see stacks/sites/site.h.
enum class SiteId : u64 {};

struct SiteEntry {
  Address ip;
  SiteId site;
};

// This points to a frame, and carries its id. Most stages need nothing else of most frames, and
// would otherwise wait for memory to get it.
class FrameRef {
 public:
  FrameRef() = default;
  FrameRef(const Frame* frame)
      : frame_(frame), id_(frame != nullptr ? frame->id : 0) {}  // NOLINT(*-explicit-*)

  u32 id() const { return id_; }
  const Frame* operator->() const { return frame_; }
  operator const Frame*() const { return frame_; }  // NOLINT(*-explicit-*)
  // The frames of one site are numbered as they lie, side by side.
  FrameRef& operator++() {
    ++frame_;
    ++id_;
    return *this;
  }

 private:
  const Frame* frame_ = nullptr;
  u32 id_ = 0;
};

struct StackEntry {
  Address ip = 0;
  FrameRef frame;
};

}  // namespace perfpipe
