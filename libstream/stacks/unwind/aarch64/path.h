#pragma once

#include "stacks/unwind/aarch64/instruction.h"

namespace perfpipe::unwind::aarch64 {

// What a register holds, in terms of the registers at the start of a path.
struct Value {
  enum class Kind : u8 { kUnknown, kSum, kWordAtSum };

  Kind kind = Kind::kUnknown;
  Register base = kZero;
  i32 offset = 0;

  static Value first_of(Register reg) { return {Kind::kSum, reg, 0}; }
  Value plus(i64 amount) const;
  bool is_sum_of(Register reg) const { return kind == Kind::kSum && base == reg; }
  bool operator==(const Value&) const = default;
};

// What the instructions of a path have done so far. Both analyses run them forwards: one from the
// function's entry to an address, and the other from there to a return.
class Path {
 public:
  Path();

  Value operator[](Register reg) const {
    return reg < registers_.size() ? registers_[reg] : Value::first_of(kZero);
  }
  bool has_first_value(Register reg) const { return (*this)[reg] == Value::first_of(reg); }
  // The address at which the first value of a callee-saved register is stored.
  Value home_of(Register reg) const { return homes_[reg - kFirstCalleeSaved]; }

  // A function saves the link register only while that holds its return address. A path that saves
  // anything else has run past a call that never returns, or through a tail call.
  bool enters_other_function(const Instruction& instruction) const;

  void apply(const Instruction& instruction);
  // Keeps what both paths agree on.
  void meet(const Path& other);
  bool operator==(const Path&) const = default;

 private:
  void set(Register reg, Value value);
  void transfer(const Instruction::Transfer& transfer);
  Value word_at(Value address) const;

  std::array<Value, kSp + 1> registers_;
  std::array<Value, kSp - kFirstCalleeSaved> homes_;
};

}  // namespace perfpipe::unwind::aarch64
