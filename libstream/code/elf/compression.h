#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/types.h"

namespace perfpipe::elf {

enum class Codec : u8 { kZlib, kGzip, kZstd, kXz };

// The output goes to `take` in parts. This fails if the input is corrupt or `take` returns false.
bool decompress(Codec codec, Bytes input, const std::function<bool(Bytes)>& take);

// The image is MiniDebugInfo or a kernel module. It is refused if corrupt or over 256 MB.
std::optional<std::string> decompress_image(Codec codec, Bytes input);

}  // namespace perfpipe::elf
