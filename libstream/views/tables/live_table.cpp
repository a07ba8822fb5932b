#include "views/tables/live_table.h"

#include <utility>

#include "base/clock.h"
#include "profile/wording.h"

namespace perfpipe::tables {
namespace {

// The stages before this one send their samples in batches.
constexpr u64 kGraceNanoseconds = 1'000'000'000;

}  // namespace

LiveTable::LiveTable(profile::Aggregator& aggregator, std::string event, const RowLabels& labels,
                     u64 length, TableOptions options, Printer& printer)
    : Stage(aggregator),
      aggregator_(aggregator),
      event_(std::move(event)),
      labels_(labels),
      length_(length),
      options_(options),
      printer_(printer),
      whole_run_(labels, options) {
  printer_.draw_in_place(true);
}

// A sample that comes after its stretch has been printed, as a wait may, counts for the open one.
void LiveTable::on_sample(Sample& sample) {
  if (!sample.time) profile::throw_needs_time("--every", sample.count.has_value());
  if (!start_) start_ = sample.time;
  latest_ = std::max(latest_, *sample.time - std::min(*sample.time, *start_));
  if (latest_ / length_ != stretch_ && has_samples_) end_stretch();
  stretch_ = latest_ / length_;
  has_samples_ = has_news_ = true;
  next_.on_sample(sample);
}

void LiveTable::on_pause() {
  const u64 time = now(CLOCK_MONOTONIC);
  if (std::exchange(has_news_, false)) {
    deadline_ = time + (length_ - latest_ % length_) + kGraceNanoseconds;
  } else if (!deadline_ && !shown_) {
    deadline_ = time + length_;
  }
  if (deadline_ && time >= *deadline_) {
    // After one more stretch of silence, the terminal should say that nothing runs.
    deadline_ = has_samples_ ? std::optional(time + length_) : std::nullopt;
    end_stretch();
  } else if (shown_ && printer_.was_resized()) {
    draw();
  }
}

void LiveTable::take_stretch() {
  shown_.emplace(labels_, options_);
  shown_stretch_.reset();
  if (!std::exchange(has_samples_, false)) return;
  const profile::Profile profile = aggregator_.take_so_far(event_);
  // The default event might change as others turn up, and the whole run must be of one.
  if (event_.empty() && profile.samples != 0) event_ = profile.event;
  shown_->add(profile);
  shown_stretch_ = stretch_;
  whole_run_.add(profile);
}

void LiveTable::end_stretch() {
  take_stretch();
  draw();
}

void LiveTable::draw() {
  if (shown_stretch_) {
    const u64 from = *shown_stretch_ * length_;
    JsonMembers members;
    members.add_span(from, from + length_);
    shown_->print(printer_, "Time " + profile::span_text(from, from + length_, length_),
                  std::move(members));
  } else if (printer_.on_terminal()) {
    shown_->print(printer_, "No samples in the last " +
                                amount(profile::Weight(length_), profile::Unit::kNanoseconds));
  }
  printer_.flush();
}

void LiveTable::finish() {
  // Drawing over the screen now would wipe out the last words of the stages before this one.
  if (has_samples_) printer_.on_terminal() ? take_stretch() : end_stretch();
  printer_.draw_in_place(false);
  whole_run_.add(aggregator_.take_so_far(event_));
  aggregator_.report(whole_run_.summary().samples, whole_run_.summary().filtered);
  whole_run_.print(printer_, "The whole run");
}

}  // namespace perfpipe::tables
