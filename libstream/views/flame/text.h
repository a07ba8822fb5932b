// These functions prepare names and numbers for showing in a flame graph.
#pragma once

#include <string>

#include "profile/weight.h"

namespace perfpipe::flame {

// Any bytes become one line that is safe as XML text or as an attribute's value.
std::string xml_text(Bytes bytes);

// Arguments make names long and tell the least, so they go: "std::map<…>::find(…)". A name that is
// not built like one of C++, Rust, Go or Java stays as it is.
std::string abbreviated(std::string_view name);

// A printable name is shortened until it fits in so many cells of a monospaced font.
std::string fitted(std::string_view name, size_t cells);

// The result looks like "1,234,567.5".
std::string with_commas(profile::Weight weight);

}  // namespace perfpipe::flame
