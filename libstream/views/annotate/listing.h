// A listing is one routine's lines and instructions, each with its shares.
#pragma once

#include <vector>

#include "code/typeflow/layout.h"
#include "views/annotate/routine.h"
#include "views/annotate/shares.h"
#include "views/annotate/sources.h"

namespace perfpipe::annotate {

struct Instruction {
  u64 address = 0;
  u64 size = 1;
  std::string text{};           // empty if the code is missing, or cannot be decoded
  u32 label = 0;                // from 1, if a jump of this routine leads here
  std::optional<u64> target{};  // of a direct jump or call, or the fixed address of an operand
  bool is_jump_or_call = false;
  bool falls_through = false;  // the next instruction may run right after it
  std::string target_name{};
  typeflow::Hit member{};
  u32 line = 0;  // the index of the innermost in Listing::lines
  Shares shares{};
};

// Lines form a tree: below each are those of the functions that were inlined into it. A line's
// shares include theirs.
struct Line {
  u32 parent = 0;
  u32 depth = 0;               // 1 for the routine's own
  std::string_view inlined{};  // the name of its function, unless that is the routine
  const SourceFile* file = nullptr;
  u32 number = 0;  // 0 for code that the compiler gave no line
  std::vector<u32> children{};
  std::vector<u32> instructions{};
  u32 first_instruction = 0;  // those of its children included
  Shares shares{};
};

struct Listing {
  const Routine* routine = nullptr;
  Shares shares;
  std::vector<Instruction> instructions;  // by address
  std::vector<Line> lines{1};        // the first is the root, and its children are in source order
  const SourceFile* file = nullptr;  // where the routine begins; null if it has no lines
  std::vector<std::string> notes;    // these say what is missing, and why

  bool has_code() const { return !instructions.empty() && !instructions.front().text.empty(); }
};

// The text looks like ".L3".
inline std::string label_text(u32 label) { return ".L" + std::to_string(label); }

}  // namespace perfpipe::annotate
