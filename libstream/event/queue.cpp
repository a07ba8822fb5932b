#include "event/queue.h"

#include <memory>

namespace perfpipe {
namespace {

// Calls `visit` on each view that a sample borrows, those with the strictest alignment first.
template <class Visit>
void for_each_view(Sample& sample, Visit visit) {
  visit(sample.counters);
  visit(sample.sites);
  visit(sample.stack);
  if (sample.callchain) visit(*sample.callchain);
  if (sample.user_stack) visit(*sample.user_stack);
  if (sample.comm) visit(*sample.comm);
  for (auto* text : {&sample.event, &sample.cgroup_path, &sample.unit, &sample.container})
    visit(*text);
}

}  // namespace

OwnedSample::OwnedSample(const Sample& sample) : sample_(sample) {
  size_t borrowed = 0;
  for_each_view(sample_, [&](auto& view) { borrowed += view.size() * sizeof(view[0]); });
  for (const Counter& counter : sample.counters) borrowed += counter.event.size();
  memory_ = std::make_unique_for_overwrite<char[]>(borrowed);
  size_ = sizeof(Sample) + borrowed + sample.details.all().size() * sizeof(Field);

  char* next = memory_.get();
  const auto own = [&next]<class View>(View& view) {
    auto* start = reinterpret_cast<typename View::value_type*>(next);
    next = reinterpret_cast<char*>(std::uninitialized_copy(view.begin(), view.end(), start));
    view = View(start, view.size());
  };
  for_each_view(sample_, own);
  const std::span counters(reinterpret_cast<Counter*>(memory_.get()), sample.counters.size());
  for (Counter& counter : counters) own(counter.event);
}

void EventQueue::push(const Record& record) {
  events_.emplace_back(record);
  size_ += sizeof(Sample) + record.fields().all().size() * sizeof(Field);
}

void EventQueue::push(const Sample& sample) {
  const auto& added = events_.emplace_back(std::in_place_type<OwnedSample>, sample);
  size_ += std::get<OwnedSample>(added).size_in_bytes();
}

}  // namespace perfpipe
