#pragma once

#include <deque>
#include <string>
#include <vector>

#include "base/log.h"
#include "profile/profile.h"

namespace perfpipe::profile {

// Every event's stacks are kept apart, since only the end of the input shows which are wanted.
class Events {
 public:
  // The order in which attrs declare events decides the default one.
  void declare(std::string_view name);
  void end_recording();

  // An event's own samples go here.
  Profile& sampled(std::string_view name);
  // An event's deltas go here when it is read along with another's samples. They count only if it
  // has no samples of its own in that recording, as both would measure the same thing.
  Profile& read(std::string_view name) { return find(name).readings; }

  // An empty `wanted` takes the default event. The log names those that are left out. This throws
  // UsageError if there is no such event, or more than one.
  Profile take_one(std::string_view wanted, const Log& log);
  // Events without samples are left out, and the default one comes first.
  std::vector<Profile> take_all();
  // These are the names in the result of take_all that add up to wall time, if any do.
  std::vector<std::string> parts_of_wall_time();

 private:
  static constexpr size_t kUndeclared = ~size_t{0};

  struct Event {
    std::string name;
    std::string family;
    size_t attr_rank = kUndeclared;
    bool sampled_ever = false;
    bool sampled_in_this_recording = false;
    Profile profile;
    Profile readings;
  };
  using Group = std::vector<Event*>;

  Event& find(std::string_view name);
  Group in_order_of_preference();
  static Group named(const Group& all, std::string_view wanted);
  static Group of_wall_time(const Group& all);
  static Group chosen_by_default(const Group& all);
  static Profile take(const Group& members);
  static std::string listing(const Group& events);

  Interner names_;
  std::deque<Event> events_;  // by their number in names_
  size_t attr_count_ = 0;
};

}  // namespace perfpipe::profile
