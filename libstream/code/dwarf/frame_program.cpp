#include "code/dwarf/frame_program.h"

#include <dwarf.h>

#include <utility>

#include "base/error.h"
#include "code/elf/leb128.h"

namespace perfpipe::dwarf {
namespace {

using elf::take_sleb;
using elf::take_uleb;

u64 take_operand(Cursor& cursor, u8 code) {
  if (code >= DW_OP_breg0 && code <= DW_OP_breg31) return take_sleb(cursor);
  switch (code) {
    case DW_OP_const1u:
    case DW_OP_pick:
    case DW_OP_deref_size: return cursor.read<u8>("operand");
    case DW_OP_const1s: return static_cast<i64>(cursor.read<std::int8_t>("operand"));
    case DW_OP_const2u: return cursor.read<u16>("operand");
    case DW_OP_const2s:
    case DW_OP_skip:
    case DW_OP_bra: return cursor.read<std::int16_t>("operand");
    case DW_OP_const4u: return cursor.read<u32>("operand");
    case DW_OP_const4s: return cursor.read<i32>("operand");
    case DW_OP_const8u:
    case DW_OP_const8s: return cursor.read<u64>("operand");
    case DW_OP_consts: return take_sleb(cursor);
    case DW_OP_constu:
    case DW_OP_plus_uconst:
    case DW_OP_bregx: return take_uleb(cursor);
    // The operation has no operand, or else is one at which evaluation fails anyway.
    default: return 0;
  }
}

void append_operations(Cursor cursor, DwarfExpression& expression) {
  while (!cursor.empty()) {
    DwarfOperation& operation = expression.emplace_back();
    operation.position = cursor.offset();
    operation.code = cursor.read<u8>("operation");
    operation.operand = take_operand(cursor, operation.code);
    if (operation.code == DW_OP_bregx) operation.second_operand = take_sleb(cursor);
  }
}

// This says where the caller's value of one register is.
struct RegisterRule {
  enum class Kind : u8 {
    kSameValue,
    kUndefined,
    kOffset,  // `operand` is a distance from the CFA, here and in the next
    kValueOffset,
    kRegister,    // `operand` is its number
    kExpression,  // `operand` is an index of the program's expressions, here and in the next
    kValueExpression,
  };

  Kind kind = Kind::kSameValue;
  u64 operand = 0;
};

struct FrameRules {
  std::optional<u64> cfa_register;
  u64 cfa_offset = 0;
  std::optional<u64> cfa_expression;  // It overrides the other two.
  std::array<RegisterRule, CfiRow::kRegisterCount> registers;
};

class FrameProgram {
 public:
  FrameProgram(const elf::Fde& fde, ElfAddress address)
      : cie_(fde.cie), location_(static_cast<u64>(fde.code.begin)) {
    run(cie_.instructions, static_cast<u64>(address));
    initial_ = rules_;
    run(fde.instructions, static_cast<u64>(address));
  }

  std::optional<CfiRow> row() const {
    if (cie_.return_column >= CfiRow::kRegisterCount) return std::nullopt;
    CfiRow row;
    CfiRow::Unusual unusual;
    if (!put_cfa(row, unusual.cfa)) return std::nullopt;
    row.return_column = cie_.return_column;
    row.is_signal_frame = cie_.is_signal_frame;
    row.is_outermost = rules_.registers[row.return_column].kind == Kind::kUndefined;
    // The general registers are numbered below the return address, but for aarch64's sp.
    for (int reg = row.return_column; reg >= 0; --reg) put_register(reg, row, unusual);
    if (row.return_column == kAarch64LinkRegister)
      put_register(row.return_column + 1, row, unusual);
    if (!unusual.cfa.empty() || !unusual.registers.empty()) {
      row.unusual = std::make_shared<CfiRow::Unusual>(std::move(unusual));
    }
    return row;
  }

 private:
  using Kind = RegisterRule::Kind;
  static constexpr u8 kAarch64LinkRegister = 30;
  static constexpr size_t kMostRemembered = 256;

  void run(Cursor cursor, u64 address) {
    constexpr u8 kOperandBits = 0x3f;
    while (!cursor.empty() && location_ <= address) {
      const u8 code = cursor.read<u8>("instruction");
      const u8 operand = code & kOperandBits;
      switch (code - operand) {
        case DW_CFA_advance_loc: advance(operand); break;
        case DW_CFA_offset: set(operand, Kind::kOffset, scaled(take_uleb(cursor))); break;
        case DW_CFA_restore: restore(operand); break;
        default: execute(code, cursor);
      }
    }
  }

  void execute(u8 code, Cursor& cursor) {
    switch (code) {
      case DW_CFA_nop:
      // The walk strips the signature from every return address, so it need not know of one.
      case DW_CFA_AARCH64_negate_ra_state: return;
      case DW_CFA_GNU_args_size: take_uleb(cursor); return;
      case DW_CFA_set_loc: location_ = cie_.take_pointer(cursor); return;
      case DW_CFA_advance_loc1: return advance(cursor.read<u8>("delta"));
      case DW_CFA_advance_loc2: return advance(cursor.read<u16>("delta"));
      case DW_CFA_advance_loc4: return advance(cursor.read<u32>("delta"));
      case DW_CFA_remember_state:
        if (remembered_.size() == kMostRemembered) throw Malformed(cursor.offset(), "too deep");
        return remembered_.push_back(rules_);
      case DW_CFA_restore_state:
        if (remembered_.empty()) throw Malformed(cursor.offset(), "no state was remembered");
        rules_ = remembered_.back();
        return remembered_.pop_back();
      case DW_CFA_def_cfa: set_cfa_register(take_uleb(cursor)); [[fallthrough]];
      case DW_CFA_def_cfa_offset: rules_.cfa_offset = take_uleb(cursor); return;
      case DW_CFA_def_cfa_sf: set_cfa_register(take_uleb(cursor)); [[fallthrough]];
      case DW_CFA_def_cfa_offset_sf: rules_.cfa_offset = scaled(take_sleb(cursor)); return;
      case DW_CFA_def_cfa_register: return set_cfa_register(take_uleb(cursor));
      case DW_CFA_def_cfa_expression: rules_.cfa_expression = take_expression(cursor); return;
      default: return execute_for_register(code, take_uleb(cursor), cursor);
    }
  }

  void execute_for_register(u8 code, u64 reg, Cursor& cursor) {
    switch (code) {
      case DW_CFA_undefined: return set(reg, Kind::kUndefined, 0);
      case DW_CFA_same_value: return set(reg, Kind::kSameValue, 0);
      case DW_CFA_restore_extended: return restore(reg);
      case DW_CFA_register: return set(reg, Kind::kRegister, take_uleb(cursor));
      case DW_CFA_offset_extended: return set(reg, Kind::kOffset, scaled(take_uleb(cursor)));
      case DW_CFA_offset_extended_sf: return set(reg, Kind::kOffset, scaled(take_sleb(cursor)));
      case DW_CFA_GNU_negative_offset_extended:
        return set(reg, Kind::kOffset, -scaled(take_uleb(cursor)));
      case DW_CFA_val_offset: return set(reg, Kind::kValueOffset, scaled(take_uleb(cursor)));
      case DW_CFA_val_offset_sf: return set(reg, Kind::kValueOffset, scaled(take_sleb(cursor)));
      case DW_CFA_expression: return set(reg, Kind::kExpression, take_expression(cursor));
      case DW_CFA_val_expression: return set(reg, Kind::kValueExpression, take_expression(cursor));
      default: throw Malformed(cursor.offset(), "unknown call frame instruction");
    }
  }

  u64 scaled(u64 factor) const { return factor * static_cast<u64>(cie_.data_alignment); }
  void advance(u64 delta) { location_ += delta * cie_.code_alignment; }

  void set_cfa_register(u64 reg) {
    rules_.cfa_register = reg;
    rules_.cfa_expression.reset();
  }
  // Rules for vector registers are of no use to a walk.
  void set(u64 reg, Kind kind, u64 operand) {
    if (reg < CfiRow::kRegisterCount) rules_.registers[reg] = {kind, operand};
  }
  void restore(u64 reg) {
    if (reg < CfiRow::kRegisterCount) rules_.registers[reg] = initial_.registers[reg];
  }
  u64 take_expression(Cursor& cursor) {
    expressions_.emplace_back(cursor.take(take_uleb(cursor), "expression"), cursor.order());
    return expressions_.size() - 1;
  }

  bool put_cfa(CfiRow& row, DwarfExpression& unusual) const {
    if (rules_.cfa_expression) {
      append_operations(expressions_[*rules_.cfa_expression], unusual);
      return !unusual.empty();
    }
    if (!rules_.cfa_register) return false;
    const auto offset = static_cast<i64>(rules_.cfa_offset);
    if (std::in_range<u8>(*rules_.cfa_register) && std::in_range<i32>(offset)) {
      row.cfa_register = *rules_.cfa_register;
      row.cfa_offset = static_cast<i32>(offset);
    } else {
      unusual = {{DW_OP_bregx, *rules_.cfa_register, rules_.cfa_offset}};
    }
    return true;
  }

  void put_register(u8 reg, CfiRow& row, CfiRow::Unusual& unusual) const {
    const RegisterRule rule = rules_.registers[reg];
    // Only the stack pointer is the CFA itself, and the walk sets that unasked.
    const bool is_the_cfa = rule.kind == Kind::kValueOffset && rule.operand == 0;
    if (rule.kind == Kind::kSameValue || rule.kind == Kind::kUndefined || is_the_cfa) return;
    if (rule.kind == Kind::kOffset && row.try_add_saved(reg, static_cast<i64>(rule.operand)))
      return;
    unusual.registers.push_back({reg, value_of(rule)});
  }

  DwarfExpression value_of(RegisterRule rule) const {
    if (rule.kind == Kind::kRegister) return {{DW_OP_bregx, rule.operand}};
    DwarfExpression value{{DW_OP_call_frame_cfa}};
    if (rule.kind == Kind::kOffset || rule.kind == Kind::kValueOffset) {
      value.push_back({DW_OP_plus_uconst, rule.operand});
    } else {
      append_operations(expressions_[rule.operand], value);
    }
    if (rule.kind == Kind::kOffset || rule.kind == Kind::kExpression) {
      value.push_back({.code = DW_OP_deref, .position = ~u64{0}});
    }
    return value;
  }

  const elf::Cie& cie_;
  u64 location_;
  FrameRules rules_;
  FrameRules initial_;  // as the CIE leaves them
  std::vector<FrameRules> remembered_;
  std::vector<Cursor> expressions_;
};

}  // namespace

std::optional<CfiRow> row_in(const elf::FrameTable& table, ElfAddress address) try {
  const std::optional<elf::Fde> fde = table.find(address);
  return fde ? FrameProgram(*fde, address).row() : std::nullopt;
} catch (const Malformed&) {
  return std::nullopt;
}

}  // namespace perfpipe::dwarf
