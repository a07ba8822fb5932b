#include "code/jit/lists.h"

namespace perfpipe::jit {
namespace {

// A jitdump may stay in its writer's buffer for hours, so it gets only this long if a perf map can
// stand in for it.
constexpr u64 kPatience = 5'000'000'000;

}  // namespace

Lists& Lists::of(Life& life, const Search& search) {
  if (!life.lists) life.lists = std::make_shared<Lists>(life, search);
  return *life.lists;
}

Lists::Lists(Life& life, const Search& search)
    : life_(life),
      search_(search),
      inherited_(life.parent ? &of(*life.parent, search) : nullptr),
      process_(live_process_of(life, search.origin)),
      map_(life, JitFormat::kPerfMap, search) {}

void Lists::refresh(Progress progress) {
  has_begun_ = true;
  progress.has_waited_enough |= has_stopped_waiting_;
  if (life_.jitdump && !dump_) dump_.emplace(life_, JitFormat::kJitdump, search_);
  if (dump_) dump_->refresh(process_, progress);
  map_.refresh(process_, progress);
  if (inherited_ != nullptr) inherited_->refresh(progress);
}

bool Lists::are_being_written() const {
  return process_ || map_.file().kind == ListFile::Kind::kKept ||
         (inherited_ != nullptr && inherited_->are_being_written());
}

bool Lists::is_final() const {
  return map_.is_final() && (dump_ ? dump_->is_final() : !life_.jitdump) &&
         (inherited_ == nullptr || inherited_->is_final());
}

bool Lists::is_settled(std::optional<u64> time, u64 now) const {
  if (inherited_ != nullptr && !inherited_->is_settled(life_.started_at, now)) return false;
  if (dump_ && dump_->is_settled(time) && !dump_->is_behind(time)) return true;
  if (!map_.is_settled(time)) return false;
  return !dump_ || dump_->is_final() || (map_.exists() && time && now > *time + kPatience);
}

void Lists::stop_waiting(Progress progress) {
  if (!std::exchange(has_stopped_waiting_, true)) refresh(progress);
}

Match Lists::find(Address address, std::optional<u64> time) {
  std::string_view reason = why::kNoList;
  // The jitdump comes first, since it has times.
  for (const Listing* listing : {dump_ ? &*dump_ : nullptr, &map_}) {
    if (listing == nullptr) continue;
    if (listing->is_behind(time) && (listing != &map_ || listing->exists())) {
      reason = why::kBehind;
    } else if (listing->exists()) {
      const JitTable::Match match = listing->find(address, time);
      if (match.function != nullptr) {
        return {match.function, this, listing == &map_ ? JitFormat::kPerfMap : JitFormat::kJitdump,
                listing->file().kind == ListFile::Kind::kKept, match.is_doubtful};
      }
      if (match.is_ambiguous) reason = why::kAmbiguous;
      if (reason == why::kNoList) reason = why::kNotListed;
    } else if (listing->file().is_foreign && reason == why::kNoList) {
      reason = why::kForeign;
    }
  }
  // The child may have put code of its own there, unless its lists are known not to have any.
  if (inherited_ != nullptr && (reason == why::kNoList || reason == why::kNotListed)) {
    const Match match = inherited_->find(address, life_.started_at);
    const bool is_later =
        match.function && life_.started_at && match.function->listed_after > *life_.started_at;
    if (is_later) return {.why = why::kNotListed};
    if (match.function != nullptr || reason == why::kNoList) return match;
  }
  return {.why = reason};
}

bool Lists::exist() const {
  return life_.jitdump || map_.exists() || (inherited_ != nullptr && inherited_->exist());
}

std::optional<bool> Lists::preserves_frame_pointers() const {
  if (const auto noted = map_.preserves_frame_pointers()) return noted;
  return process_ ? std::optional(process_->preserves_frame_pointers()) : std::nullopt;
}

}  // namespace perfpipe::jit
