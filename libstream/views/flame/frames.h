#pragma once

#include <tuple>
#include <vector>

#include "profile/interner.h"
#include "profile/labels.h"
#include "profile/names.h"

namespace perfpipe::flame {

// This view keeps all that a graph can say of a frame. Frames that differ only in their object or
// line get numbers of their own here, and share a box later.
class Frames final : public profile::Labels {
 public:
  struct Facts {
    std::string_view name;
    bool is_thread = false;
    profile::FrameKind kind = profile::FrameKind::kUser;
    std::string_view object = {};  // this and the next are empty if unknown
    std::string_view line = {};    // such as "main.c:12"

    auto as_tuple() const { return std::tie(name, is_thread, kind, object, line); }
  };

  u32 of_frame(const Frame& frame) override;
  u32 of_name(std::string_view name) override;
  u32 of_comm(std::string_view comm) override;
  u32 of(Facts facts);

  const Facts& operator[](u32 id) const { return facts_[id]; }
  u32 size() const { return static_cast<u32>(facts_.size()); }

 private:
  profile::Interner texts_;
  profile::Interner keys_;
  std::vector<Facts> facts_;
};

}  // namespace perfpipe::flame
