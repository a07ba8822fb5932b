#include "stacks/unwind/expression.h"

#include <dwarf.h>

#include <algorithm>

namespace perfpipe::unwind {
namespace {

constexpr int kMostSteps = 1000;

std::optional<u64> apply_binary(u8 code, u64 left, u64 right) {
  const auto signed_left = static_cast<i64>(left);
  const auto signed_right = static_cast<i64>(right);
  switch (code) {
    case DW_OP_plus: return left + right;
    case DW_OP_minus: return left - right;
    case DW_OP_mul: return left * right;
    case DW_OP_div:
      if (right == 0) return std::nullopt;
      return signed_right == -1 ? -left : signed_left / signed_right;
    case DW_OP_mod: return right == 0 ? std::nullopt : std::optional(left % right);
    case DW_OP_and: return left & right;
    case DW_OP_or: return left | right;
    case DW_OP_xor: return left ^ right;
    case DW_OP_shl: return right < 64 ? left << right : 0;
    case DW_OP_shr: return right < 64 ? left >> right : 0;
    case DW_OP_shra: return signed_left >> std::min<u64>(right, 63);
    case DW_OP_eq: return left == right;
    case DW_OP_ne: return left != right;
    case DW_OP_lt: return signed_left < signed_right;
    case DW_OP_le: return signed_left <= signed_right;
    case DW_OP_gt: return signed_left > signed_right;
    case DW_OP_ge: return signed_left >= signed_right;
    default: return std::nullopt;
  }
}

// DWARF's stack machine. A fault is remembered rather than returned, so each operation is a line.
class Evaluator {
 public:
  Evaluator(const RegisterFile& registers, const StackCopy& memory, std::optional<u64> cfa)
      : registers_(registers), memory_(memory), cfa_(cfa) {}

  std::optional<u64> run(const DwarfExpression& expression) {
    auto next = expression.begin();
    for (int steps = 0; next != expression.end() && !failed_; ++steps) {
      if (steps == kMostSteps) return std::nullopt;
      const DwarfOperation& op = *next++;
      if (op.code != DW_OP_skip && op.code != DW_OP_bra) {
        execute(op);
      } else if (op.code == DW_OP_skip || pop() != 0) {
        constexpr u64 kBranchSize = 3;
        const u64 target = op.position + kBranchSize + static_cast<std::int16_t>(op.operand);
        next = std::ranges::find_if(expression, [&](const DwarfOperation& other) {
          return other.code != DW_OP_call_frame_cfa && other.position >= target;
        });
      }
    }
    const u64 result = pop();
    return failed_ ? std::nullopt : std::optional(result);
  }

 private:
  void execute(const DwarfOperation& op) {
    if (op.code >= DW_OP_lit0 && op.code <= DW_OP_lit31) return push(op.code - DW_OP_lit0);
    if (op.code >= DW_OP_const1u && op.code <= DW_OP_consts) return push(op.operand);
    if (op.code >= DW_OP_breg0 && op.code <= DW_OP_breg31) {
      return push(need(registers_.get(op.code - DW_OP_breg0)) + op.operand);
    }
    switch (op.code) {
      case DW_OP_nop: return;
      case DW_OP_bregx: return push(need(registers_.get(op.operand)) + op.second_operand);
      case DW_OP_call_frame_cfa: return push(need(cfa_));
      case DW_OP_deref: return push(need(memory_.word_at(pop())));
      case DW_OP_deref_size: {
        const u64 mask = op.operand < 8 ? (u64{1} << 8 * op.operand) - 1 : ~u64{0};
        return push(need(memory_.word_at(pop())) & mask);
      }
      case DW_OP_plus_uconst: return push(pop() + op.operand);
      case DW_OP_neg: return push(-pop());
      case DW_OP_not: return push(~pop());
      case DW_OP_abs: {
        const u64 value = pop();
        return push(static_cast<i64>(value) < 0 ? -value : value);
      }
      case DW_OP_dup: return push(pick(0));
      case DW_OP_over: return push(pick(1));
      case DW_OP_pick: return push(pick(op.operand));
      case DW_OP_drop: pop(); return;
      case DW_OP_swap: return sink_top(2);
      case DW_OP_rot: return sink_top(3);
      default: {
        const u64 right = pop();
        const u64 left = pop();
        return push(need(apply_binary(op.code, left, right)));
      }
    }
  }

  u64 need(std::optional<u64> value) {
    failed_ |= !value;
    return value.value_or(0);
  }

  u64 pick(u64 depth) {
    return need(depth < size_ ? std::optional(values_[size_ - 1 - depth]) : std::nullopt);
  }

  u64 pop() {
    const u64 value = pick(0);
    size_ -= size_ > 0 ? 1 : 0;
    return value;
  }

  void push(u64 value) {
    failed_ |= size_ == values_.size();
    if (!failed_) values_[size_++] = value;
  }

  // Moves the top entry below the next `count` - 1.
  void sink_top(size_t count) {
    failed_ |= size_ < count;
    u64* const end = values_.data() + size_;
    if (!failed_) std::rotate(end - count, end - 1, end);
  }

  const RegisterFile& registers_;
  const StackCopy& memory_;
  std::optional<u64> cfa_;
  std::array<u64, 32> values_{};
  size_t size_ = 0;
  bool failed_ = false;
};

}  // namespace

std::optional<u64> evaluate(const DwarfExpression& expression, const RegisterFile& registers,
                            const StackCopy& stack, std::optional<u64> cfa) {
  return Evaluator(registers, stack, cfa).run(expression);
}

}  // namespace perfpipe::unwind
