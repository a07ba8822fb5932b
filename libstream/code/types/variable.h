// A function's variables and their locations are plain values here.
#pragma once

#include <algorithm>
#include <optional>
#include <string_view>
#include <vector>

#include "code/elf/file.h"
#include "code/types/type.h"

struct Dwarf_CU;

namespace perfpipe::types {

// This stands for the canonical frame address among DWARF's register numbers.
inline constexpr u8 kCfaRegister = 254;

// A location relates a variable, or a piece of one, to the sum of a register and an offset.
struct Location {
  enum class Kind : u8 {
    kValue,     // it equals the sum
    kMemory,    // it lies at the sum
    kIndirect,  // its address lies at the sum
  };

  elf::CodeRange range;  // if empty, it holds for a moment between two instructions
  Kind kind = Kind::kValue;
  u8 base = 0;
  i64 offset = 0;
  u64 piece_offset = 0;
  u64 piece_size = 0;  // 0 for the whole variable
};

struct Variable {
  std::string_view name;
  const Type* type = nullptr;
  std::vector<Location> locations;  // those that have the form above
};

// A scope is a function's body, a block, or an inlined call.
struct Scope {
  std::string_view name;  // empty for a block
  std::vector<elf::CodeRange> ranges;
  std::vector<Variable> variables;
  Dwarf_CU* source_unit = nullptr;  // after link-time optimisation, not the one that has the code

  bool contains(ElfAddress address) const {
    return std::any_of(ranges.begin(), ranges.end(),
                       [&](const elf::CodeRange& range) { return range.contains(address); });
  }
};

struct FunctionScopes {
  std::string_view unit;
  std::optional<u8> frame_base;  // locations have it applied already
  std::vector<Scope> scopes;     // each before those inside it

  const Scope& body() const { return scopes.front(); }
  // Compilers list the part with the entry first, wherever the cold part lies.
  ElfAddress entry() const { return body().ranges.front().begin; }
};

}  // namespace perfpipe::types
