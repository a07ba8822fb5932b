// Instructions are written as GNU objdump spells them, which is what perf's users know.
#pragma once

#include <string>

#include "base/types.h"

namespace perfpipe::disasm {

enum class Syntax : u8 { kAtt, kIntel };

inline constexpr std::string_view kUndecodable = "(bad)";

// This reads the instruction that `code` starts with. A jump or call ends in its target's address.
std::string disassemble(Bytes code, ElfAddress address, Syntax syntax = Syntax::kIntel);

}  // namespace perfpipe::disasm
