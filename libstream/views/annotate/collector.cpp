#include "views/annotate/collector.h"

namespace perfpipe::annotate {
namespace {

profile::AggregatorOptions by_place(profile::AggregatorOptions options, Locator& locator) {
  options.keep_comm = false;
  options.rewrite = [&locator](Sample& sample) { locator.rewrite(sample); };
  return options;
}

}  // namespace

Collector::Collector(profile::AggregatorOptions options, const objects::SearchPaths& paths,
                     const Log& log)
    : finder_(paths, log),
      locator_(finder_, paths, log),
      members_(finder_, log),
      aggregator_(by_place(std::move(options), locator_), locator_, log) {}

void Collector::on_begin(const Recording& recording) {
  recording_ = &recording;
  locator_.begin(recording);
  members_.begin(recording);
  aggregator_.on_begin(recording);
}

void Collector::on_sample(Sample& sample) {
  if (sample.event != last_event_) note_event(sample);
  members_.add(sample);
  aggregator_.on_sample(sample);
}

void Collector::note_event(const Sample& sample) {
  last_event_ = sample.event;
  const EventAttr* attr = recording_->attr_of(sample.event);
  const datatype::Timing timing = datatype::event_kind(sample, attr).timing;
  if (timing != datatype::Timing::kNone && !is_exact(timing)) late_events_.insert(last_event_);
  has_data_ |= sample.addr || (attr != nullptr && attr->has_addresses);
}

void Collector::on_end() {
  locator_.end();
  members_.end();
  aggregator_.on_end();
}

profile::Profile Collector::take(std::string_view event) {
  locator_.finish();
  return aggregator_.take_one(event);
}

}  // namespace perfpipe::annotate
