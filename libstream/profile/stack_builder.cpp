#include "profile/stack_builder.h"

#include "base/text.h"
#include "profile/names.h"

namespace perfpipe::profile {
namespace {

u8 flaws_of_name(std::string_view name) {
  if (name == kTruncated) return Admitted::kCut;
  if (name == kGap) return Admitted::kGapped;
  if (name == kBlocked || name == kRunnable) return 0;
  // Objective-C's "[Class method]" is a name.
  const bool is_object =
      name.starts_with('[') && name.ends_with(']') && name.find(' ') == name.npos;
  return is_object ? Admitted::kUnnamed : 0;
}

}  // namespace

void StackBuilder::start(Labelled comm) {
  stack_.clear();
  matches_.clear();
  flaws_ = 0;
  push(comm);
  if (!shape_.keep_comm) stack_.clear();
}

inline void StackBuilder::push(const Labelled& known) {
  stack_.push_back(known.label);
  // Only the last frame's name counts as a flaw.
  flaws_ = (flaws_ & ~Admitted::kUnnamed) | known.flaws;
  if (known.match != NameFilter::kNoMatch) [[unlikely]]
    matches_.push_back(known.match);
}

[[gnu::always_inline]] inline const StackBuilder::Labelled& StackBuilder::label_entry(
    const StackEntry& entry) {
  if (entry.frame.id() >= frames_.size()) frames_.resize(entry.frame.id() + 1);
  const Labelled& known = frames_[entry.frame.id()];
  if (known.label != kUnseen && (entry.ip & known.address_mask) == known.address) return known;
  return label_new_entry(entry);
}

inline const StackBuilder::Labelled& StackBuilder::label_mark(std::string_view mark,
                                                              Labelled& known) {
  if (known.label == kUnseen) known = label_name(mark);
  return known;
}

void StackBuilder::push_frames(std::span<const StackEntry> innermost_first) {
  for (size_t depth = innermost_first.size(); depth-- > 0;) {
    const Labelled& known = label_entry(innermost_first[depth]);
    if (known.follows_gap) push(label_mark(kGap, gap_));
    push(known);
  }
}

void StackBuilder::build(const Sample& sample) {
  Labelled comm = label_comm(sample.comm.value_or(kUnknown));
  if (shape_.keep_task) comm.label = labels_.of_task(sample);
  start(comm);
  if (sample.truncated) push(label_mark(kTruncated, cut_));
  if (sample.stack.empty()) push(label_name(kUnknown));
  push_frames(sample.stack);

  const u8 flaws_of_code = flaws_;
  if (sample.state) push(label_name(sample.state == WaitState::kBlocked ? kBlocked : kRunnable));
  if (shape_.data) {
    const Value& data = sample.details["data"];
    for (const std::string_view name : {data["type"].text(), data["field"].text()}) {
      if (!name.empty()) push(label_name(name));
    }
  }
  flaws_ = flaws_of_code;
}

void StackBuilder::build(std::span<const std::string_view> names) {
  start(label_comm(shape_.folded_has_comm ? names.front() : ""));
  for (const std::string_view name : names.subspan(shape_.folded_has_comm ? 1 : 0)) {
    push(label_name(name));
  }
  if (stack_.empty()) push(label_name(kUnknown));
}

void StackBuilder::forget_frames() {
  frames_.clear();
  namesakes_.clear();
}

const StackBuilder::Labelled& StackBuilder::label_new_entry(const StackEntry& entry) {
  const Frame& frame = *entry.frame;
  const u16 mask = Function::has_start(frame) ? Function::kPageMask : 0;
  const auto address = static_cast<u16>(entry.ip & mask);
  Labelled& first = frames_[frame.id];
  Labelled& known = first.label == kUnseen ? first : namesakes_[u64{frame.id} << 16 | address];
  if (known.label == kUnseen) {
    known = {.label = labels_.of_entry(entry), .address_mask = mask, .address = address};
    // Formats that know only names bring ours for unnamed code back as symbols.
    known.flaws = frame.sym.empty() ? u8{Admitted::kUnnamed} : flaws_of_name(frame.sym);
    if (!filter_.is_empty()) known.match = filter_.note(Function::of(entry));
    known.follows_gap = frame.gap;
  }
  return known;
}

StackBuilder::Labelled StackBuilder::label_name(std::string_view name) {
  if (const auto known = names_.find(name); known != names_.end()) return known->second;
  Labelled known{.label = labels_.of_name(name),
                 .flaws = flaws_of_name(MarkedName::parse(name).name)};
  if (!filter_.is_empty()) known.match = filter_.note(Function::of_marked_name(name));
  return names_[std::string(name)] = known;
}

StackBuilder::Labelled StackBuilder::label_comm(std::string_view comm) {
  if (const auto known = comms_.find(comm); known != comms_.end()) return known->second;
  Labelled known{.label = labels_.of_comm(comm)};
  if (!filter_.is_empty() && !comm.empty()) known.match = filter_.note({.name = printable(comm)});
  return comms_[std::string(comm)] = known;
}

}  // namespace perfpipe::profile
