#include "views/flame/frames.h"

#include <fmt/core.h>

#include <array>

namespace perfpipe::flame {

u32 Frames::of_frame(const Frame& frame) {
  const std::string name = profile::frame_name(frame);
  std::string line(frame.file);
  if (!line.empty() && frame.line != 0) line += fmt::format(":{}", frame.line);
  return of({.name = name,
             .kind = profile::kind_of(frame),
             .object = frame.object->path.empty() ? "" : profile::object_name(frame),
             .line = line});
}

u32 Frames::of_name(std::string_view name) {
  const profile::MarkedName marked = profile::MarkedName::parse(name);
  return of({.name = marked.name, .kind = marked.kind});
}

u32 Frames::of_comm(std::string_view comm) { return of({.name = comm, .is_thread = true}); }

u32 Frames::of(Facts facts) {
  const auto keep = [this](std::string_view& text) {
    const u32 id = texts_.intern(text);
    text = texts_[id];
    return id;
  };
  const std::array<u32, 5> key = {keep(facts.name), keep(facts.object), keep(facts.line),
                                  static_cast<u32>(facts.kind), facts.is_thread};
  const u32 id = keys_.intern(bytes_of(key.data(), key.size()));
  if (id == facts_.size()) facts_.push_back(facts);
  return id;
}

}  // namespace perfpipe::flame
