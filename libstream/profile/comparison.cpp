#include "profile/comparison.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <numeric>

#include "base/error.h"
#include "base/text.h"
#include "profile/event_name.h"
#include "profile/wording.h"

namespace perfpipe::profile {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kHexDigits = "0123456789abcdefABCDEF";

size_t run_of(std::string_view characters, std::string_view text) {
  return std::min(text.find_first_not_of(characters), text.size());
}

bool ends_word(std::string_view rest) {
  return rest.empty() || (std::isalnum(static_cast<u8>(rest[0])) == 0 && rest[0] != '_');
}

// Each of these measures what varies at the start of `text`, and gives 0 for anything else.

// GCC and LLVM name their copies of a function so, and the demangler puts that in " [clone …]".
size_t clone_suffix_size(std::string_view text) {
  static constexpr std::array<std::string_view, 9> kSuffixes = {
      ".constprop", ".isra",       ".part",   ".cold",       ".lto_priv",
      ".llvm",      ".localalias", ".__uniq", ".specialized"};
  if (text.starts_with(" [clone .") && text.find(']') != text.npos) return text.find(']') + 1;
  for (const std::string_view suffix : kSuffixes) {
    std::string_view rest = text;
    if (!take_prefix(rest, suffix)) continue;
    const size_t digits = rest.starts_with('.') ? run_of(kDigits, rest.substr(1)) : 0;
    // Go's "main.part" is a function of its own.
    if (digits == 0 && suffix != ".cold" && suffix != ".localalias") continue;
    if (digits != 0) rest.remove_prefix(1 + digits);
    if (ends_word(rest)) return text.size() - rest.size();
  }
  return 0;
}

size_t address_size(std::string_view text) {
  std::string_view rest = text;
  if (take_prefix(rest, "+0x") || take_prefix(rest, "/0x") || take_prefix(rest, ".0x")) {
    return 3 + run_of(kHexDigits, rest);
  }
  constexpr size_t kRustHashSize = 16;
  if (take_prefix(rest, "::h") && rest.size() == kRustHashSize &&
      run_of(kHexDigits, rest) == kRustHashSize) {
    return text.size();
  }
  return 0;
}

// The statistic of Wilks's test adds this up over what was seen and what was expected.
double surprise(double seen, double expected) {
  return seen <= 0 || expected <= 0 ? 0 : 2 * seen * std::log(seen / expected);
}

// Counts are whole, so half a sample of a difference proves nothing. This is Yates's correction.
double corrected(double seen, double expected) {
  return seen - std::clamp(seen - expected, -0.5, 0.5);
}

std::optional<double> samples_in_folded_text(const StackTable& stacks) {
  // A timer with a shorter period gives so many samples that its noise is slight anyway.
  constexpr u64 kLeastPeriod = 100'000;
  constexpr double kMostSamples = 1e8;
  u64 step = 0;
  for (u32 row = 0; row < stacks.size(); ++row) {
    const std::optional<u64> weight = stacks.weight(row).to_u64();
    if (!weight) return std::nullopt;
    step = std::gcd(step, *weight);
  }
  const double samples =
      stacks.total().to_double() / static_cast<double>(step >= kLeastPeriod ? step : 1);
  return samples <= kMostSamples ? std::optional(samples) : std::nullopt;
}

}  // namespace

std::string lined_up(std::string_view name) {
  constexpr size_t kLeastAddressDigits = 6;
  std::string common;
  for (std::string_view rest = name; !rest.empty();) {
    const bool may_vary = !common.empty() && std::string_view(". +/:").find(rest[0]) != rest.npos;
    if (const size_t size = may_vary ? std::max(clone_suffix_size(rest), address_size(rest)) : 0) {
      rest.remove_prefix(size);
    } else if (rest.starts_with("0x") &&
               run_of(kHexDigits, rest.substr(2)) >= kLeastAddressDigits) {
      common += "0x…";
      rest.remove_prefix(2 + run_of(kHexDigits, rest.substr(2)));
    } else {
      common += rest[0];
      rest.remove_prefix(1);
      // The JVM numbers its lambdas in order of use, and a JIT's list is named for its process.
      if (common.ends_with("$$Lambda") && take_prefix(rest, "$")) {
        rest.remove_prefix(run_of(kDigits, rest));
      } else if (common == "[perf-" || common == "[jit-" || common == "[jitted-") {
        rest.remove_prefix(run_of("0123456789-", rest));
        common += 'N';
      }
    }
  }
  return common;
}

std::string lined_up_thread(std::string_view comm) {
  std::string common;
  while (!comm.empty()) {
    const size_t digits = run_of(kDigits, comm);
    common += digits == 0 ? comm[0] : 'N';
    comm.remove_prefix(std::max<size_t>(digits, 1));
  }
  return common;
}

void check_comparable(const Profile& before, const Profile& after, bool absolute, const Log& log) {
  if (absolute && before.unit != after.unit && before.unit != Unit::kUnknown &&
      after.unit != Unit::kUnknown) {
    throw UsageError("--absolute cannot compare {} with {}", name_of(before.unit),
                     name_of(after.unit));
  }
  if (!before.event.empty() && !after.event.empty() &&
      bare_name_of(before.event) != bare_name_of(after.event)) {
    log.say("the inputs are of different events: {} and {}", before.event, after.event);
  }
}

std::optional<double> effective_samples(const Profile& profile) {
  const StackTable& stacks = profile.stacks;
  if (profile.unit == Unit::kUnknown) return samples_in_folded_text(stacks);
  // Waits are timed rather than sampled, so a long one does not make the rest less certain.
  if (profile.has_waits) return static_cast<double>(profile.samples - profile.filtered);

  // Unequal periods add noise. This is Kish's measure of it.
  double squares = 0;
  for (u32 row = 0; row < stacks.size(); ++row) {
    const double weight = stacks.weight(row).to_double();
    squares += weight * weight / static_cast<double>(std::max<u64>(stacks.samples(row), 1));
  }
  const double whole = stacks.total().to_double();
  return squares == 0 ? 0 : whole * whole / squares;
}

// The rows share the chance of a false alarm equally, as Bonferroni's correction has it.
NoiseTest::NoiseTest(double samples_before, double samples_after, size_t rows)
    : before_(samples_before),
      after_(samples_after),
      limit_(kFalseAlarms / static_cast<double>(std::max<size_t>(rows, 1))) {}

// By chance alone, the statistic follows the chi-squared distribution with one degree of freedom.
bool NoiseTest::is_unlikely(double statistic) const {
  return statistic > 0 && std::erfc(std::sqrt(statistic / 2)) < limit_;
}

bool NoiseTest::shares_differ(double before, double after) const {
  if (before_ <= 0 || after_ <= 0) return false;
  const double pooled = (before * before_ + after * after_) / (before_ + after_);
  const auto of_side = [pooled](double share, double samples) {
    const double inside = corrected(share * samples, pooled * samples);
    return surprise(inside, pooled * samples) + surprise(samples - inside, (1 - pooled) * samples);
  };
  return is_unlikely(of_side(before, before_) + of_side(after, after_));
}

bool NoiseTest::weights_differ(double before, double after, double whole_before,
                               double whole_after) const {
  if (before_ <= 0 || after_ <= 0) return false;
  // Equal weights would give each side samples in proportion to its rate of sampling.
  const double rate_before = before_ / whole_before;
  const double rate_after = after_ / whole_after;
  const double seen = before * before_ + after * after_;
  const double expected = seen * rate_before / (rate_before + rate_after);
  const double on_first_side = corrected(before * before_, expected);
  return is_unlikely(surprise(on_first_side, expected) +
                     surprise(seen - on_first_side, seen - expected));
}

std::string overlap_warning(double common) {
  constexpr double kAlmostNothing = 0.1;
  if (common >= kAlmostNothing) return "";
  return fmt::format(
      "the inputs share almost nothing ({} of their weight); are they of the same program, and "
      "both named?",
      share_text(100 * common));
}

}  // namespace perfpipe::profile
