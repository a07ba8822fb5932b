#pragma once

#include <string>
#include <string_view>

namespace perfpipe::elf {

// Whether `symbol` looks like a mangled C++ or Rust name.
bool is_mangled(std::string_view symbol);

// The source spelling of a C++ or Rust symbol, with its "@VERSION" if it has one. Any other symbol,
// and one that would spell out to over 64 KB, is returned as it is.
std::string demangle(std::string_view symbol, bool with_params);

}  // namespace perfpipe::elf
