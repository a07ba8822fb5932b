#include "profile/events.h"

#include <algorithm>
#include <functional>
#include <tuple>
#include <utility>

#include "base/error.h"
#include "profile/event_name.h"

namespace perfpipe::profile {
namespace {

template <class T, class Predicate>
std::vector<T> those_of(std::vector<T> all, Predicate keep) {
  std::erase_if(all, std::not_fn(keep));
  return all;
}

}  // namespace

void Profile::absorb(Profile other) {
  stacks.absorb(std::move(other.stacks));
  samples += other.samples;
  filtered += other.filtered;
}

Events::Event& Events::find(std::string_view name) {
  if (latest_ != nullptr && latest_->name == name) return *latest_;
  const u32 id = names_.intern(name);
  if (id == events_.size()) {
    events_.emplace_back().name = name;
    events_.back().family = family_of(name);
  }
  latest_ = &events_[id];
  return *latest_;
}

void Events::declare(std::string_view name) {
  Event& event = find(name);
  event.attr_rank = std::min(event.attr_rank, attr_count_++);
}

Profile& Events::sampled(std::string_view name) {
  Event& event = find(name);
  event.sampled_ever = event.sampled_in_this_recording = true;
  return event.profile;
}

void Events::end_recording() {
  for (Event& event : events_) {
    const bool was_sampled = std::exchange(event.sampled_in_this_recording, false);
    if (event.readings.samples == 0) continue;
    Profile readings = std::exchange(event.readings, {});
    if (!was_sampled) event.profile.absorb(std::move(readings));
  }
}

Events::Group Events::in_order_of_preference() {
  end_recording();
  Group all;
  for (Event& event : events_) all.push_back(&event);
  std::stable_sort(all.begin(), all.end(), [](const Event* a, const Event* b) {
    return std::tuple(!a->sampled_ever, a->attr_rank) < std::tuple(!b->sampled_ever, b->attr_rank);
  });
  return all;
}

Events::Group Events::named(const Group& all, std::string_view wanted) {
  Group found = those_of(all, [&](auto* e) { return e->name == wanted || e->family == wanted; });
  if (!found.empty()) return found;

  found = those_of(all, [&](auto* e) {
    return bare_name_of(e->name) == wanted || bare_name_of(e->family) == wanted;
  });
  if (found.empty()) throw UsageError("no event '{}'; the input has {}", wanted, listing(all));
  if (std::any_of(found.begin(), found.end(),
                  [&](auto* e) { return e->family != found[0]->family; })) {
    throw UsageError("'{}' could mean any of {}; give -e the whole name", wanted, listing(found));
  }
  return found;
}

Events::Group Events::chosen_by_default(const Group& all) {
  const Event& first = *all.front();
  const auto is_rival = [&](auto* e) { return e->sampled_ever && e->family != first.family; };
  if (first.attr_rank == kUndeclared && std::any_of(all.begin(), all.end(), is_rival)) {
    throw UsageError("the input has several events and no attr lines; choose with -e from {}",
                     listing(all));
  }
  return those_of(all, [&](auto* e) { return e->family == first.family; });
}

Profile Events::take(const Group& halves) {
  Profile sum;
  sum.event = halves.size() == 1 ? halves[0]->name : halves[0]->family;
  for (Event* half : halves) sum.absorb(std::exchange(half->profile, {}));
  return sum;
}

std::string Events::listing(const Group& events) {
  std::string text;
  for (const Event* event : events) {
    const u64 samples = event->profile.samples;
    text += fmt::format("{}{} ({} {}{})", text.empty() ? "" : ", ", event->name, samples,
                        event->sampled_ever || samples == 0 ? "sample" : "reading",
                        samples == 1 ? "" : "s");
  }
  return text;
}

Profile Events::take_one(std::string_view wanted, const Log& log) {
  const Group all = in_order_of_preference();
  if (all.empty()) return {};
  Profile profile = take(wanted.empty() ? chosen_by_default(all) : named(all, wanted));
  const Group others = those_of(all, [](auto* e) { return e->profile.samples != 0; });
  if (!others.empty()) {
    log.say("showing {}; left out, to choose with -e: {}", profile.event, listing(others));
  }
  return profile;
}

std::vector<Profile> Events::take_all() {
  Interner families;
  std::vector<Group> groups;
  for (Event* event : in_order_of_preference()) {
    if (event->profile.samples == 0) continue;
    const u32 family = families.intern(event->family);
    groups.resize(families.size());
    groups[family].push_back(event);
  }
  std::vector<Profile> profiles;
  profiles.reserve(groups.size());
  for (const Group& halves : groups) profiles.push_back(take(halves));
  return profiles;
}

}  // namespace perfpipe::profile
