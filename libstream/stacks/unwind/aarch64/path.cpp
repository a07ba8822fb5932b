#include "stacks/unwind/aarch64/path.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace perfpipe::unwind::aarch64 {

Value Value::plus(i64 amount) const {
  if (amount == 0) return *this;
  if (kind != Kind::kSum || !std::in_range<i32>(offset + amount)) return {};
  return {kind, base, static_cast<i32>(offset + amount)};
}

Path::Path() {
  for (Register reg = 0; reg <= kSp; ++reg) registers_[reg] = Value::first_of(reg);
}

void Path::set(Register reg, Value value) {
  if (reg < registers_.size()) registers_[reg] = value;
}

bool Path::enters_other_function(const Instruction& instruction) const {
  const auto& transfer = instruction.transfer;
  const bool saves_link = transfer && !transfer->is_load && transfer->base == kSp &&
                          (transfer->registers == std::array{kFp, kLr} ||
                           (transfer->registers[0] == kLr && instruction.sum));
  return saves_link && !has_first_value(kLr);
}

void Path::apply(const Instruction& instruction) {
  if (instruction.transfer) transfer(*instruction.transfer);
  if (const auto& sum = instruction.sum) {
    const Value other = (*this)[sum->other];
    set(sum->to, other.is_sum_of(kZero)
                     ? (*this)[sum->from].plus(sum->constant + i64{other.offset} * sum->sign)
                     : Value());
  }
  for (u32 rest = instruction.clobbered; rest != 0; rest &= rest - 1) {
    registers_[std::countr_zero(rest)] = {};
  }
  // A register that has been loaded again is at home no longer, once its word is off the stack.
  const Value top = registers_[kSp];
  for (Register reg = kFirstCalleeSaved; reg < kSp; ++reg) {
    Value& home = homes_[reg - kFirstCalleeSaved];
    const bool was_popped = instruction.sum && instruction.sum->to == kSp &&
                            top.is_sum_of(home.base) && home.offset < top.offset - 8;
    if (was_popped && has_first_value(reg)) home = {};
  }
}

void Path::transfer(const Instruction::Transfer& transfer) {
  const Value base = (*this)[transfer.base];
  for (size_t i = 0; i < transfer.registers.size(); ++i) {
    const Register reg = transfer.registers[i];
    const Value address = base.plus(transfer.offset + 8 * static_cast<i64>(i));
    const Value value = (*this)[reg];
    const bool is_on_stack = address.is_sum_of(kSp) || address.is_sum_of(kFp);
    if (transfer.is_load) {
      set(reg, word_at(address));
    } else if (is_on_stack && value == Value::first_of(value.base) &&
               value.base >= kFirstCalleeSaved && value.base < kSp &&
               home_of(value.base) == Value()) {
      homes_[value.base - kFirstCalleeSaved] = address;
    }
  }
}

Value Path::word_at(Value address) const {
  if (address.kind != Value::Kind::kSum) return {};
  const auto* home = std::ranges::find(homes_, address);
  if (home != homes_.end()) return Value::first_of(kFirstCalleeSaved + (home - homes_.begin()));
  return {Value::Kind::kWordAtSum, address.base, address.offset};
}

void Path::meet(const Path& other) {
  const auto agreed = [](Value a, Value b) { return a == b ? a : Value(); };
  std::ranges::transform(registers_, other.registers_, registers_.begin(), agreed);
  std::ranges::transform(homes_, other.homes_, homes_.begin(), agreed);
}

}  // namespace perfpipe::unwind::aarch64
