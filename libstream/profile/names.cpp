#include "profile/names.h"

#include <fmt/core.h>

#include "base/text.h"

namespace perfpipe::profile {

FrameKind kind_of(const Frame& frame) {
  if (frame.inlined) return FrameKind::kInlined;
  if (frame.kernel) return FrameKind::kKernel;
  return frame.jit ? FrameKind::kJit : FrameKind::kUser;
}

std::string_view object_name(const Frame& frame) {
  const std::string_view path = frame.object->path;
  // The kernel's map has the name of a symbol appended: "[kernel.kallsyms]_text".
  if (const size_t close = path.rfind(']'); path.starts_with('[') && close != path.npos) {
    return path.substr(0, close + 1);
  }
  return path.empty() ? kUnknown : base_name(path);
}

std::string frame_name(const Frame& frame) {
  if (!frame.sym.empty()) return std::string(frame.sym) + (frame.doubtful ? "?" : "");
  std::string_view object = object_name(frame);
  if (object.starts_with('[') && object.ends_with(']'))
    object = object.substr(1, object.size() - 2);
  return frame.fn_off ? fmt::format("[{}+{:#x}]", object, static_cast<u64>(*frame.fn_off))
                      : fmt::format("[{}]", object);
}

std::string_view mark_of(FrameKind kind) {
  switch (kind) {
    case FrameKind::kKernel: return "_[k]";
    case FrameKind::kInlined: return "_[i]";
    case FrameKind::kJit: return "_[j]";
    case FrameKind::kUser: break;
  }
  return "";
}

MarkedName MarkedName::parse(std::string_view text) {
  for (const FrameKind kind : {FrameKind::kKernel, FrameKind::kInlined, FrameKind::kJit}) {
    const std::string_view mark = mark_of(kind);
    if (text.ends_with(mark)) return {text.substr(0, text.size() - mark.size()), kind};
  }
  return {text, FrameKind::kUser};
}

Frame MarkedName::frame() const {
  Frame frame;
  frame.sym = name;
  frame.inlined = kind == FrameKind::kInlined;
  return frame;
}

}  // namespace perfpipe::profile
