#include "profile/weight.h"

#include <fmt/format.h>

#include <limits>

#include "base/error.h"
#include "base/text.h"

namespace perfpipe::profile {
namespace {

// This removes a final "e+06" from `text`, and returns its number.
std::optional<int> take_exponent(std::string_view& text) {
  const size_t mark = text.find_first_of("eE");
  if (mark == text.npos) return 0;
  std::string_view digits = text.substr(mark + 1);
  if (digits.starts_with('+')) digits.remove_prefix(1);
  text = text.substr(0, mark);
  return parse_number<std::int8_t>(digits);
}

}  // namespace

std::optional<Weight> Weight::parse(std::string_view text) {
  if (const auto whole = parse_number<u64>(text)) return Weight(*whole);

  const std::optional<int> exponent = take_exponent(text);
  const std::string_view whole = take_until(text, '.');
  const std::string digits = std::string(whole).append(text);
  if (!exponent || digits.empty() || digits.find_first_not_of("0123456789") != digits.npos) {
    return std::nullopt;
  }

  const auto digit_at = [&](i64 place) -> unsigned {
    return place >= 0 && place < std::ssize(digits) ? digits[place] - '0' : 0;
  };
  const i64 places = std::ssize(whole) + *exponent + kDecimals;
  Weight weight;
  for (i64 place = 0; place < places; ++place) {
    if (weight.billionths_ >= ~Wide{0} / 10) return std::nullopt;
    weight.billionths_ = weight.billionths_ * 10 + digit_at(place);
  }
  if (digit_at(places) >= 5) ++weight.billionths_;
  return weight;
}

std::optional<u64> Weight::to_u64() const {
  const Wide whole = billionths_ / kOne;
  if (whole * kOne != billionths_ || whole > std::numeric_limits<u64>::max()) return std::nullopt;
  return static_cast<u64>(whole);
}

double Weight::to_double() const {
  if (const auto whole = to_u64()) return static_cast<double>(*whole);
  return static_cast<double>(billionths_) / kOne;
}

double Weight::percent_of(Weight whole) const {
  return whole.is_zero() ? 0 : 100 * to_double() / whole.to_double();
}

std::string Weight::text() const {
  if (const auto whole = to_u64()) return std::to_string(*whole);
  std::string text =
      fmt::format("{}.{:09}", billionths_ / kOne, static_cast<u64>(billionths_ % kOne));
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

void Weight::throw_overflow() { throw Error("the weights add up to more than 3e+29"); }

}  // namespace perfpipe::profile
