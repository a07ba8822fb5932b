#pragma once

#include <string>
#include <string_view>

namespace perfpipe::elf {

bool is_mangled(std::string_view symbol);

// A C++ or Rust symbol gets its source spelling, and keeps any "@VERSION". Any other symbol, and
// one that would spell out to over 64 KB, is returned as it is.
std::string demangle(std::string_view symbol, bool with_params);

}  // namespace perfpipe::elf
