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
std::vector<T> only(std::vector<T> all, Predicate keep) {
  std::erase_if(all, std::not_fn(keep));
  return all;
}

}  // namespace

Events::Event& Events::find(std::string_view name) {
  const u32 id = names_.intern(name);
  if (id == events_.size()) {
    events_.emplace_back().name = name;
    events_.back().family = family_of(name);
  }
  return events_[id];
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
    if (!was_sampled) event.profile.merge(std::move(readings));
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
  Group found = only(all, [&](auto* e) { return e->name == wanted || e->family == wanted; });
  if (!found.empty()) return found;

  found = only(all, [&](auto* e) {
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
  const auto is_other_event = [&](auto* e) { return e->sampled_ever && e->family != first.family; };
  if (first.attr_rank == kUndeclared && std::any_of(all.begin(), all.end(), is_other_event)) {
    throw UsageError("the input has several events and no attr lines; choose with -e from {}",
                     listing(all));
  }
  return only(all, [&](auto* e) { return e->family == first.family; });
}

Profile Events::take(const Group& members) {
  Profile sum;
  sum.event = members.size() == 1 ? members[0]->name : members[0]->family;
  for (Event* member : members) sum.merge(std::exchange(member->profile, {}));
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
  const Group others = only(all, [](auto* e) { return e->profile.samples != 0; });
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
  for (const Group& members : groups) profiles.push_back(take(members));
  return profiles;
}

}  // namespace perfpipe::profile
