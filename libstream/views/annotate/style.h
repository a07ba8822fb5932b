#pragma once

#include "views/annotate/listing.h"

namespace perfpipe::annotate {

// The style says what a listing shows, in text and in JSON alike.
struct Style {
  bool shows_lines = true;
  bool shows_instructions = true;
  bool is_global = false;      // shares are of the whole profile rather than of the routine
  double least_percent = 0.5;  // text folds what is colder
  bool has_colour = false;
  bool blames_late = false;
  profile::Weight whole;  // of the profile

  double self_percent(const Shares& shares, const Listing& listing) const {
    return shares.self.percent_of(is_global ? whole : listing.shares.self);
  }
  double beneath_percent(const Shares& shares, const Listing& listing) const {
    return shares.beneath.percent_of(is_global ? whole : listing.shares.total);
  }
};

}  // namespace perfpipe::annotate
