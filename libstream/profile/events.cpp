#include "profile/events.h"

#include <algorithm>
#include <functional>
#include <tuple>
#include <utility>

#include "base/error.h"
#include "event/sample.h"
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

  found = only(all, [&](auto* e) { return answers_to(e->name, wanted); });
  if (found.empty() && wanted == kWallEvent) {
    throw UsageError(
        "-e wall needs cpu-clock and off-cpu, as pcap-rec --off-cpu records them; the input has {}",
        listing(all));
  }
  if (found.empty()) throw UsageError("no event '{}'; the input has {}", wanted, listing(all));
  if (std::any_of(found.begin(), found.end(),
                  [&](auto* e) { return e->family != found[0]->family; })) {
    throw UsageError("'{}' could mean any of {}; give -e the whole name", wanted, listing(found));
  }
  return found;
}

// The result is empty unless the input has waits, and either a clock or nothing else. An input that
// has added the two up already is left alone.
Events::Group Events::of_wall_time(const Group& all) {
  Group parts = only(all, [](auto* e) { return e->name == kOffCpuEvent; });
  if (parts.empty() || std::ranges::count(all, kWallEvent, &Event::name) != 0) return {};
  const auto clock = std::ranges::find_if(all, is_clock, &Event::name);
  if (clock == all.end()) return all.size() == 1 ? parts : Group();
  // Recordings of different users spell one clock in different ways, such as "cpu-clock:u".
  for (Event* event : all) {
    if (bare_name_of(event->name) == bare_name_of((*clock)->name)) parts.push_back(event);
  }
  return parts;
}

std::vector<std::string> Events::parts_of_wall_time() {
  std::vector<std::string> names;
  for (const Event* event : of_wall_time(in_order_of_preference())) names.push_back(event->name);
  return names;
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
  const Group wall = wanted.empty() || wanted == kWallEvent ? of_wall_time(all) : Group();
  Profile profile = take(!wall.empty()    ? wall
                         : wanted.empty() ? chosen_by_default(all)
                                          : named(all, wanted));
  if (!wall.empty()) profile.event = kWallEvent;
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
