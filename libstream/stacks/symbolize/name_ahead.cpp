#include "stacks/symbolize/name_ahead.h"

namespace perfpipe::symbolize {

void NameAhead::on_sample(Sample& sample) {
  // Sites are numbered as they are made, and most samples bring no new one.
  const size_t first_new = std::exchange(site_count_, sites_.size());
  if (most_workers_ > 0 && first_new != site_count_) {
    for (const auto& [ip, site] : sample.sites) {
      if (site >= SiteId{first_new} && !std::exchange(slots_[site].is_seen, true)) expect(site);
    }
  }
  next_.on_sample(sample);
}

void NameAhead::on_end() {
  next_.on_end();
  workers_.clear();
}

void NameAhead::expect(SiteId id) {
  constexpr size_t kBatchSize = 128;  // Naming these takes several times as long as a wake-up.
  sites::SymbolSource* source = sites_[id].symbols;
  if (source == nullptr || !source->serves_any_thread()) return;
  std::unique_ptr<Lane>& lane = lanes_[source];
  const bool is_first = !lane;
  if (is_first) {
    lane = std::make_unique<Lane>();
    if (workers_.size() < most_workers_) workers_.push_back(std::make_unique<Worker>());
    lane->worker = workers_[(lanes_.size() - 1) % workers_.size()].get();
  }
  lane->waiting.push_back(id);
  if (is_first || lane->waiting.size() == kBatchSize) post(*lane, *source);
  if (is_first) {
    ++loading_;
    lane->worker->post([this] { --loading_; });
  }
}

void NameAhead::post(Lane& lane, sites::SymbolSource& source) {
  std::vector<SiteId> ids = std::exchange(lane.waiting, {});
  std::erase_if(ids, [this](SiteId id) { return slots_[id].is_taken; });
  if (ids.empty()) return;
  std::vector<const Frame*> frames;
  frames.reserve(ids.size());
  for (const SiteId id : ids) frames.push_back(&sites_[id].frame);

  // A deferred call is made by the first thread that waits for it.
  const Batch batch = std::async(std::launch::deferred, [&lane, &source, frames] {
    const std::scoped_lock lock(lane.mutex);
    std::vector<sites::Naming> namings;
    namings.reserve(frames.size());
    for (const Frame* frame : frames) namings.push_back(source.name(*frame));
    return namings;
  });
  for (u32 index = 0; index < ids.size(); ++index) {
    slots_[ids[index]] = {.batch = batch, .index = index, .is_seen = true};
  }
  lane.worker->post([batch] { batch.wait(); });
}

sites::Naming NameAhead::take(SiteId id) {
  const Slot slot = std::exchange(slots_[id], {.batch = {}, .is_seen = true, .is_taken = true});
  if (slot.batch.valid()) return slot.batch.get()[slot.index];
  return sites_[id].symbols->name(sites_[id].frame);
}

}  // namespace perfpipe::symbolize
