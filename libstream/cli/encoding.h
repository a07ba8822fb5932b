#pragma once

#include <string>

#include "io/input.h"

namespace perfpipe::cli {

enum class Encoding : u8 { kEmpty, kRaw, kNdjson, kElf, kText, kOther };

// Which events a tool can work on.
enum class Takes : u8 {
  kRaw,    // raw frames
  kAny,    // raw frames or NDJSON
  kNamed,  // NDJSON from psym
};

// Tells by the first bytes, and consumes at most a byte order mark.
Encoding tell_encoding(io::Input& input);

// Throws an Error that says what to do, unless `tool` can read events from such an input.
void require_stage(io::Input& input, Encoding encoding, Takes stage, const std::string& tool);

// Says how to put psym before `tool`.
[[noreturn]] void throw_needs_psym(const io::Input& input, const std::string& tool);

}  // namespace perfpipe::cli
