#pragma once

#include <bit>
#include <memory>
#include <string>

#include "base/types.h"

namespace perfpipe::jit {

inline constexpr u64 kNever = ~u64{0};

// What a jitdump says of a function besides its name. Each part may be empty. Few functions are
// ever sampled, so the records are kept as they were written.
struct Body {
  u16 machine = 0;  // EM_*
  std::endian order = std::endian::native;
  std::string code;
  std::string unwind_record;
  std::string line_record;
  std::string inline_record;
  Address line_origin = 0;  // what the line record calls the first byte of the code
};

// A piece of generated code. Its times are on the recording's clock.
struct Function {
  Address start = 0;
  u64 size = 0;
  std::string name;
  // It entered its list within these times. A jitdump gives the very moment.
  u64 listed_after = 0;
  u64 listed_by = kNever;
  u64 gone_at = kNever;
  std::shared_ptr<const Body> body = {};
};

}  // namespace perfpipe::jit
