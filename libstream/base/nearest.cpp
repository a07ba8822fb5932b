#include "base/nearest.h"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <string>
#include <tuple>

namespace perfpipe {
namespace {

// Comparing takes the product of two lengths, and nobody types more than this.
constexpr size_t kMostCompared = 100;

std::string in_lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<u8>(c)));
  return lower;
}

// A slip is a letter that is missing, extra, wrong, or swapped with the next.
size_t edit_distance(std::string_view typed, std::string_view word, bool to_any_part) {
  std::vector<size_t> row(word.size() + 1);
  if (!to_any_part) std::iota(row.begin(), row.end(), 0);
  std::vector<size_t> above = row;
  std::vector<size_t> two_above = row;
  for (size_t i = 1; i <= typed.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= word.size(); ++j) {
      const size_t wrong = typed[i - 1] == word[j - 1] ? 0 : 1;
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + wrong});
      if (i > 1 && j > 1 && typed[i - 1] == word[j - 2] && typed[i - 2] == word[j - 1]) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return to_any_part ? std::ranges::min(row) : row.back();
}

}  // namespace

std::vector<std::string_view> nearest(std::string_view typed,
                                      std::span<const std::string_view> words, size_t most) {
  const std::string wanted = in_lower_case(typed.substr(0, kMostCompared));
  const size_t allowed = std::min<size_t>((wanted.size() + 1) / 3, 6);
  std::vector<std::tuple<size_t, size_t, std::string_view>> near;
  for (const std::string_view word : words) {
    const std::string lower = in_lower_case(word.substr(0, kMostCompared));
    const size_t to_part = edit_distance(wanted, lower, true);
    if (to_part > allowed) continue;
    // A short text is close to some part of almost any word, so a part must fit better.
    const size_t to_whole = edit_distance(wanted, lower, false);
    if (to_whole <= allowed || (wanted.size() >= 3 && to_part <= allowed / 2)) {
      near.emplace_back(std::min(to_whole, to_part + 1), to_whole, word);
    }
  }
  std::ranges::sort(near);
  near.erase(std::unique(near.begin(), near.end()), near.end());
  std::vector<std::string_view> best;
  for (const auto& [slips, to_whole, word] : near) {
    if (best.size() < most) best.push_back(word);
  }
  return best;
}

}  // namespace perfpipe
