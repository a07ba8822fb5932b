#pragma once

#include <optional>

#include "event/sink.h"
#include "io/input.h"

namespace perfpipe::pprof {

// Its tables may come in any order, so a profile is held in memory.
inline constexpr size_t kMaxSize = size_t{1} << 30;

// The format has no magic, so this walks its first fields. There is no answer if they leave it
// open.
std::optional<bool> is_profile(Bytes start);

// Reads an uncompressed profile.proto as one recording, with an event for each sample type.
void read(io::Input& input, Sink& sink);

}  // namespace perfpipe::pprof
