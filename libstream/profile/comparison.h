// Tables and graphs compare two profiles with these.
#pragma once

#include <string>

#include "base/log.h"
#include "profile/profile.h"

namespace perfpipe::profile {

// A name loses what differs from one build or run to the next: addresses, the suffixes of a
// compiler's copies (".constprop.3"), Rust's hashes and the numbers of generated classes.
std::string lined_up(std::string_view name);
// Numbers in a thread's name become "N": "worker-12" is "worker-N".
std::string lined_up_thread(std::string_view comm);

// This throws UsageError if weights of different units would be compared, and logs it if the events
// differ.
void check_comparable(const Profile& before, const Profile& after, bool absolute, const Log& log);

// This is how many samples of equal weight would say as much as the profile does. Folded text does
// not say, so its weights must look like counts, or like multiples of a timer's period.
std::optional<double> effective_samples(const Profile& profile);

// This tells changes from the noise of sampling. If two profiles are of the same behaviour, the
// chance that any of the `rows` that are compared is said to differ is at most kFalseAlarms.
class NoiseTest {
 public:
  static constexpr double kFalseAlarms = 0.002;

  NoiseTest(double samples_before, double samples_after, size_t rows);

  // Shares are fractions of their profile.
  bool shares_differ(double before, double after) const;
  // The same for the weights behind those shares, where the profiles weigh so much in all.
  bool weights_differ(double before, double after, double whole_before, double whole_after) const;

 private:
  bool is_unlikely(double statistic) const;

  double before_;
  double after_;
  double limit_;
};

// `common` is the fraction that the profiles share: the sum over rows of the smaller share. The
// result is empty unless that is almost nothing.
std::string overlap_warning(double common);

}  // namespace perfpipe::profile
