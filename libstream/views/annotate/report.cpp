#include "views/annotate/report.h"

#include "profile/wording.h"
#include "views/annotate/json.h"
#include "views/annotate/lister.h"
#include "views/annotate/text.h"

namespace perfpipe::annotate {
namespace {

constexpr size_t kUsualRoutines = 5;
constexpr double kLeastRoutinePercent = 2;

// The routines are in order, and the hottest is always worth showing.
size_t worth_showing(const std::vector<u32>& routines, const Ranking& ranking,
                     profile::Weight whole) {
  size_t count = 1;
  while (count < std::min(routines.size(), kUsualRoutines) &&
         ranking.shares(routines[count]).self.percent_of(whole) >= kLeastRoutinePercent) {
    ++count;
  }
  return count;
}

}  // namespace

bool write_report(Collector& collector, const Request& request, io::Output& output,
                  const Log& log) {
  const profile::Profile profile = collector.take(request.event);
  if (profile.stacks.size() == 0) return false;
  Style style = request.style;
  style.whole = profile.stacks.total();
  style.blames_late = collector.blames_late(profile.event);

  Locator& locator = collector.locator();
  const Ranking ranking(profile.stacks, locator);
  std::vector<u32> routines = request.names.empty() ? ranking.running() : std::vector<u32>();
  bool has_all = true;
  for (const profile::Pattern& name : request.names) {
    const std::vector<u32> matches = ranking.matching(name, log);
    routines.insert(routines.end(), matches.begin(), matches.end());
    has_all &= !matches.empty();
  }
  ranking.sort(routines);
  if (routines.empty()) return false;
  const size_t candidates = routines.size();
  if (request.most_routines != 0) {
    routines.resize(std::min<u64>(candidates, request.most_routines));
  } else if (request.names.empty()) {
    routines.resize(worth_showing(routines, ranking, style.whole));
  }

  const bool has_members = request.wants_members || collector.was_recorded_with_data();
  Lister lister(profile.stacks, locator.places(), request.source_paths, request.syntax,
                has_members ? &collector.members() : nullptr);
  const std::vector<std::vector<Visit>> visits = ranking.visits(routines);
  if (!request.wants_json) write_heading(profile, style, output);
  for (size_t index = 0; index < routines.size(); ++index) {
    Listing listing;
    locator.with_code(routines[index], [&](const Routine& routine) {
      listing = lister.list(routine, visits[index]);
    });
    request.wants_json ? write_json(profile, listing, style, output)
                       : write_text(listing, style, output);
  }
  if (!request.wants_json && routines.size() < candidates) {
    output.print("\nLeft out: {}. Name one, or raise -n.\n",
                 profile::counted(candidates - routines.size(), "colder function"));
  }
  return has_all;
}

}  // namespace perfpipe::annotate
