#include "profile/function.h"

#include <fmt/core.h>

#include "base/hash.h"
#include "base/text.h"
#include "profile/names.h"

namespace perfpipe::profile {

Function Function::of(const StackEntry& entry) {
  const Frame& frame = *entry.frame;
  Function function{.name = printable(frame_name(frame)), .inlined = frame.inlined};
  if (!frame.object->path.empty()) function.object = printable(object_name(frame));
  // Each process has a list of its own, and all may run the same source.
  if (frame.jit && !frame.sym.empty()) {
    function.object = frame.file.empty() ? "[jit]" : printable(base_name(frame.file));
  }
  if (has_start(frame)) function.start = (entry.ip - *frame.off) & kPageMask;
  return function;
}

Function Function::of_marked_name(std::string_view text) {
  const MarkedName marked = MarkedName::parse(text);
  return {.name = printable(marked.name), .inlined = marked.kind == FrameKind::kInlined};
}

std::string Function::object_suffix() const { return object.empty() ? "" : " @" + object; }

std::string Function::start_suffix() const { return start ? fmt::format(" @{:03x}", *start) : ""; }

std::string Function::name_suffix(std::string_view name) {
  return fmt::format(" #{:04x}", hash_bytes(name) & 0xffff);
}

std::string Function::key() const {
  return fmt::format("{}\n{}\n{}{:d}", name, object, start_suffix(), inlined);
}

}  // namespace perfpipe::profile
