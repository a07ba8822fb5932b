#pragma once

#include <string>
#include <string_view>

namespace perfpipe::elf {

bool is_mangled(std::string_view symbol);

// "free@@GLIBC_2.2.5" becomes "free".
std::string_view without_version(std::string_view symbol);

// A C++, Rust, D or OCaml symbol gets its source spelling, and any symbol loses its version. One
// that would spell out to over 64 KB stays mangled.
std::string demangle(std::string_view symbol, bool with_params);

}  // namespace perfpipe::elf
