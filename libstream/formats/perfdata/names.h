#pragma once

#include <array>

#include "event/value.h"

namespace perfpipe::perfdata {

// Names the numbers from 0 up, by one string of words. "-" leaves a gap.
class Names {
 public:
  constexpr explicit Names(std::string_view words) {
    for (size_t number = 0; !words.empty(); ++number) {
      const std::string_view word = words.substr(0, words.find(' '));
      if (word != "-") names_.at(number) = word;
      words.remove_prefix(word.size() + (word.size() < words.size() ? 1 : 0));
    }
  }

  // The name is empty if the number has none.
  std::string_view operator[](u64 number) const {
    return number < names_.size() ? names_[number] : "";
  }

  // Returns the name, or else the number in decimal.
  std::string of(u64 number) const {
    const std::string_view name = (*this)[number];
    return name.empty() ? std::to_string(number) : std::string(name);
  }

  // Returns the names of the bits that are set.
  Array of_bits(u64 bits) const {
    Array names;
    for (unsigned bit = 0; bit < 64; ++bit) {
      if ((bits >> bit & 1) != 0) names.emplace_back(of(bit));
    }
    return names;
  }

 private:
  std::array<std::string_view, 48> names_{};
};

}  // namespace perfpipe::perfdata
