#pragma once

#include <optional>
#include <string>

#include "base/types.h"

namespace perfpipe::profile {

// A sum of periods, of counts or of the decimals that some folded files hold. It is kept in fixed
// point, so that adding in any order gives the same digits, and is wide enough for billions of the
// largest periods.
class Weight {
 public:
  // The most characters that `write` needs.
  static constexpr size_t kMaxTextSize = 41;

  Weight() = default;
  explicit Weight(u64 whole) : billionths_(Wide{whole} * kOne) {}
  // Reads 12, 12.5 or 1.25e+06, rounded to nine decimal places.
  static std::optional<Weight> parse(std::string_view text);

  // Throws Error rather than wrap around.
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
  // Nothing if there is a fraction, or if it does not fit.
  std::optional<u64> to_u64() const;
  double to_double() const;
  // From 0 to 100, and 0 of nothing.
  double percent_of(Weight whole) const;

  // Returns the end of the text.
  char* write(char* out) const;
  std::string text() const;

 private:
  using Wide = unsigned __int128;
  static constexpr int kDecimals = 9;
  static constexpr u64 kOne = 1'000'000'000;

  [[noreturn]] static void throw_overflow();

  Wide billionths_ = 0;
};

}  // namespace perfpipe::profile
