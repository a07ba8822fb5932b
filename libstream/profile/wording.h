// Every view words weights, times and shortfalls in this one way.
#pragma once

#include <string>
#include <vector>

#include "profile/profile.h"

namespace perfpipe::profile {

// The result looks like "1,234,567.5".
std::string with_commas(Weight weight);
// The result looks like "1 sample" or "1,200 samples".
std::string counted(u64 count, std::string_view noun);

// The result looks like "1.7 s", "250 ms", "12.3 MB", "4.2 G" or "1,234". A count of events has no
// noun, as the event's name is that.
std::string amount(Weight weight, Unit unit);
// The unit's name is "nanoseconds", "bytes", "samples", "events" or "unknown".
std::string_view name_of(Unit unit);

// The result looks like "1.2%", and is never "0.0%" for something.
std::string share_text(double percent);

// The result has as many decimals as it needs, and at least `least_decimals`.
std::string seconds_text(u64 nanoseconds, size_t least_decimals = 0);
// The result looks like "+1.5,+1.6", with the decimals that multiples of `step` need.
std::string span_text(u64 from, u64 to, u64 step);
// The result looks like "14:03:05.250", in the local time zone.
std::string time_of_day(u64 wall);
// The result says what the recording covers, in each spelling that --time takes.
std::string describe(TimeRange span, const Origin& origin);

// These give phrases such as "1.2% of samples lost (340)" and "damaged in 1 place", or none.
std::vector<std::string> describe(const Losses& losses, u64 samples_read);
// This adds the shares whose stacks are cut, have gaps or are unnamed.
std::vector<std::string> shortfalls(const Profile& profile);

}  // namespace perfpipe::profile
