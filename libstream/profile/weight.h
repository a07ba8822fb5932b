#pragma once

#include <optional>
#include <string>

#include "base/types.h"

namespace perfpipe::profile {

// A weight is a sum of periods, of counts or of the decimals that some folded files hold. It is
// kept in fixed point, so that adding in any order gives the same digits, and is wide enough for
// billions of the largest periods.
class Weight {
 public:
  Weight() = default;
  explicit Weight(u64 whole) : billionths_(Wide{whole} * kOne) {}
  // The text may be 12, 12.5 or 1.25e+06, and is rounded to nine decimal places.
  static std::optional<Weight> parse(std::string_view text);

  // A sum that would wrap around throws Error.
  Weight& operator+=(Weight other) {
    if (__builtin_add_overflow(billionths_, other.billionths_, &billionths_)) throw_overflow();
    return *this;
  }
  // `part` must be no greater.
  Weight operator-(Weight part) const {
    part.billionths_ = billionths_ - part.billionths_;
    return part;
  }
  bool operator==(const Weight&) const = default;
  bool operator>(Weight other) const { return billionths_ > other.billionths_; }

  bool is_zero() const { return billionths_ == 0; }
  // This fails if there is a fraction, or if the number does not fit.
  std::optional<u64> to_u64() const;
  double to_double() const;
  // A share of nothing is 0.
  double percent_of(Weight whole) const;

  std::string text() const;

 private:
  using Wide = unsigned __int128;
  static constexpr int kDecimals = 9;
  static constexpr u64 kOne = 1'000'000'000;

  [[noreturn]] static void throw_overflow();

  Wide billionths_ = 0;
};

}  // namespace perfpipe::profile
