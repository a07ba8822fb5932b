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

[[gnu::always_inline]] inline void StackBuilder::push(const Labelled& known, Top& top) {
  *top.next++ = known.label;
  // Only the last frame's name counts as a flaw.
  top.flaws = (top.flaws & ~Admitted::kUnnamed) | known.flaws;
  if (known.match != NameFilter::kNoMatch) [[unlikely]]
    matches_.push_back(known.match);
}

void StackBuilder::start(Labelled comm, size_t most_labels) {
  if (stack_.size() < most_labels) stack_.resize(most_labels);
  matches_.clear();
  top_ = {stack_.data(), 0};
  push(comm, top_);
  if (!shape_.keep_comm) top_.next = stack_.data();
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

void StackBuilder::build(const Sample& sample) {
  constexpr size_t kMostMarks = 6;  // the comm, a cut, no stack, a state, a type and its member
  Labelled comm = label_comm(sample.comm.value_or(kUnknown));
  if (shape_.keep_task) comm.label = labels_.of_task(sample);
  start(comm, 2 * sample.stack.size() + kMostMarks);
  Top top = top_;  // The compiler can keep a local copy in registers.
  if (sample.truncated) push(label_mark(kTruncated, cut_), top);
  if (sample.stack.empty()) push(label_name(kUnknown), top);
  for (auto entry = sample.stack.rbegin(); entry != sample.stack.rend(); ++entry) {
    const Labelled& known = label_entry(*entry);
    if (known.follows_gap) push(label_mark(kGap, gap_), top);
    push(known, top);
  }

  const u8 flaws_of_code = top.flaws;
  if (sample.state) {
    push(label_name(sample.state == WaitState::kBlocked ? kBlocked : kRunnable), top);
  }
  if (shape_.data) {
    const Value& data = sample.details["data"];
    for (const std::string_view name : {data["type"].text(), data["field"].text()}) {
      if (!name.empty()) push(label_name(name), top);
    }
  }
  top_ = {top.next, flaws_of_code};
}

void StackBuilder::build(std::span<const std::string_view> names) {
  start(label_comm(shape_.folded_has_comm ? names.front() : ""), names.size() + 1);
  for (const std::string_view name : names.subspan(shape_.folded_has_comm ? 1 : 0)) {
    push(label_name(name), top_);
  }
  if (stack().empty()) push(label_name(kUnknown), top_);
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
