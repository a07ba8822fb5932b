#include "views/flame/labels.h"

#include <algorithm>

namespace perfpipe::flame {
namespace {

struct UsedFrame {
  Frames::Facts facts;
  u32 id;
};

std::vector<UsedFrame> used_frames(const Stacks& stacks) {
  std::vector<u8> is_used(stacks.frames().size());
  for (u32 row = 0; row < stacks.size(); ++row) {
    for (const u32 frame : stacks.stack(row)) is_used[frame] = 1;
  }
  std::vector<UsedFrame> frames;
  for (u32 id = 0; id < is_used.size(); ++id) {
    if (is_used[id] != 0) frames.push_back({stacks.frames()[id], id});
  }
  return frames;
}

// Seen from the leaves, a function is one whether or not it was inlined.
void join_inlined_to_plain(std::vector<UsedFrame>& frames) {
  HashMap<Bytes, profile::FrameKind, BytesHash> plain_kinds;
  for (const auto& [facts, id] : frames) {
    if (facts.kind == profile::FrameKind::kInlined || facts.is_thread) continue;
    profile::FrameKind& kind = plain_kinds.try_emplace(facts.name, facts.kind).first->second;
    kind = std::min(kind, facts.kind);
  }
  for (auto& [facts, id] : frames) {
    if (facts.kind != profile::FrameKind::kInlined) continue;
    if (const auto plain = plain_kinds.find(facts.name); plain != plain_kinds.end()) {
      facts.kind = plain->second;
    }
  }
}

}  // namespace

LabelTable::LabelTable(const Stacks& stacks) : by_frame_(stacks.frames().size()) {
  std::vector<UsedFrame> frames = used_frames(stacks);
  if (stacks.is_reversed()) join_inlined_to_plain(frames);
  std::ranges::sort(frames, {}, [](const UsedFrame& frame) {
    return std::pair(frame.facts.as_tuple(), frame.id);
  });

  for (const auto& [facts, id] : frames) {
    const bool has_new_name = labels_.empty() || labels_.back().name != facts.name ||
                              labels_.back().is_thread != facts.is_thread;
    if (has_new_name || labels_.back().kind != facts.kind) {
      const u32 function = has_new_name ? labels_.size() : labels_.back().function;
      labels_.push_back({facts.name, facts.kind, facts.is_thread, function});
    }
    Label& label = labels_.back();
    by_frame_[id] = {static_cast<u32>(labels_.size() - 1), static_cast<u32>(label.places.size())};
    label.places.push_back({facts.object, facts.line});
  }
}

}  // namespace perfpipe::flame
