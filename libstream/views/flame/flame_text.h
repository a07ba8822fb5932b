// Names as a flame graph shows them.
#pragma once

#include <string>

#include "profile/weight.h"

namespace perfpipe::flame {

// Any bytes as XML text or an attribute's value, on one line.
std::string xml_text(Bytes bytes);

// Without what makes names long and tells the least: "std::map<…>::find(…)". A name that is not
// built like one of C++, Rust, Go or Java stays as it is.
std::string abbreviated(std::string_view name);

// The most telling form of a printable name that fits in so many cells of a monospaced font.
std::string fitted(std::string_view name, size_t cells);

// Such as "1,234,567.5".
std::string with_commas(profile::Weight weight);

}  // namespace perfpipe::flame
