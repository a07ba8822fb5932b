// Tables and graphs shorten long names in this one way.
#pragma once

#include <string>
#include <vector>

#include "base/types.h"

namespace perfpipe::profile {

inline constexpr std::string_view kEllipsis = "…";

// These measure printable text in cells of a monospaced font.
size_t cells_of(std::string_view text);
std::string_view start_that_fits(std::string_view text, size_t cells);

// Arguments make names long and tell the least, so they go: "std::map<…>::find(…)". A name that is
// not built like one of C++, Rust, Go or Java stays as it is.
std::string abbreviated(std::string_view name);

// A printable name is shortened until it fits: first its arguments go, then its scopes, then its
// end.
std::string fitted(std::string_view name, size_t cells);

// These are what `fitted` can make of a name without cutting off its end, longest first.
std::vector<std::string> short_forms(std::string_view name);

// Whether `fitted` could have made `text` by shortening `name`.
bool is_shortening_of(std::string_view text, std::string_view name);

}  // namespace perfpipe::profile
