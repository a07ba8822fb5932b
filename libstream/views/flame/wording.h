#pragma once

#include <string>

#include "views/flame/options.h"
#include "views/flame/stacks.h"

namespace perfpipe::flame {

// This puts a graph's weights into words, as page/wording.js does after a zoom.
class Wording {
 public:
  // `before` is null unless two profiles are compared.
  Wording(const Stacks& stacks, const profile::Profile& after, const profile::Profile* before,
          const Options& options);

  profile::Unit unit() const { return unit_; }
  // This follows each number, unless the unit has symbols of its own.
  const std::string& noun() const { return noun_; }

  // The result looks like "1.7 s" or "1,200 samples".
  std::string amount(profile::Weight weight) const;
  // This adds the share, and in a comparison what both were before.
  std::string measures(const Weights& weights) const;
  // The result looks like "20 ms running, 1.2 s blocked", and is empty if there is only one state.
  std::string states(const ByState& parts) const;

  // A change is in percentage points: of share, or of the weight that there was in all.
  double points_of_change(const Weights& weights) const;
  // The result looks like "+1.20 points" or, for weights, "-20 ms".
  std::string change(const Weights& weights) const;

 private:
  Weights total_;
  bool compares_;
  bool absolute_;
  profile::Unit unit_;
  std::string noun_;
};

// The result looks like "12.30%".
std::string percent(profile::Weight part, profile::Weight whole);

}  // namespace perfpipe::flame
