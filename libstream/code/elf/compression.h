#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/types.h"

namespace perfpipe::elf {

enum class Codec : u8 { kZlib, kGzip, kZstd, kXz };

// Hands the output to `take` in parts. False if the input is corrupt or `take` returns false.
bool decompress(Codec codec, Bytes input, const std::function<bool(Bytes)>& take);

// A whole ELF image: MiniDebugInfo or a kernel module. Nothing if it is corrupt or over 256 MB.
std::optional<std::string> decompress_image(Codec codec, Bytes input);

}  // namespace perfpipe::elf
