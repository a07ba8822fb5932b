#pragma once

#include <array>
#include <vector>

#include "code/disasm/instruction.h"
#include "code/typeflow/term.h"

namespace perfpipe::typeflow {

// A state is what is known of the registers and the stack at one point of a function.
class State {
 public:
  const Term& operator[](disasm::Register reg) const { return registers_[reg]; }
  // An unknown number gets a symbol, so that its copies and multiples can be recognised.
  void set(disasm::Register reg, Term term);
  // When a value turns out to be a pointer, its copies in other registers are pointers too.
  void set_with_copies(disasm::Register reg, const Term& pointer);

  // A slot is the eight bytes at an exact stack address.
  Term slot(const Term& address) const;
  void store(const Term& address, u64 width, const Term& term);
  // The function has taken this stack address, so a callee or any pointer may write there.
  void escape(const Term& address, u64 size);
  void forget_escaped_slots();
  void forget_across_call();

  // Symbols last for one pass through one block.
  void begin_block();
  void end_block();
  // Only what also holds in `other` is kept. The result is false if nothing changed.
  bool meet_with(const State& other);

 private:
  struct Extent {
    u32 frame;
    i64 offset;
    u64 size;

    bool overlaps(const Extent& other) const;
    bool operator==(const Extent&) const = default;
  };
  struct Slot {
    Extent extent;
    Term term;

    bool operator==(const Slot&) const = default;
  };

  Term slot(const Extent& extent) const;
  bool escape(const Extent& extent);

  std::array<Term, disasm::kRegisterCount> registers_;
  std::vector<Slot> slots_;
  std::vector<Extent> escaped_;
  u32 last_symbol_ = 0;
};

}  // namespace perfpipe::typeflow
