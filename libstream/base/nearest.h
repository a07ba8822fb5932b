#pragma once

#include <span>
#include <vector>

#include "base/types.h"

namespace perfpipe {

// The words that someone who typed `typed` may have meant, likeliest first: those that are a few
// slips away from it, and those that contain it. Letter case does not count.
std::vector<std::string_view> nearest(std::string_view typed,
                                      std::span<const std::string_view> words, size_t most);

}  // namespace perfpipe
