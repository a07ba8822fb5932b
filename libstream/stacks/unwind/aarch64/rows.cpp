#include "stacks/unwind/aarch64/rows.h"

#include <dwarf.h>

#include <cstdlib>

namespace perfpipe::unwind::aarch64 {

CfiRow row_with_cfa(Register base, i32 offset) {
  CfiRow row;
  row.cfa_register = base;
  row.cfa_offset = offset;
  row.return_column = kLr;
  return row;
}

void add_saved(CfiRow& row, Register reg, i64 from_cfa) {
  if (row.try_add_saved(reg, from_cfa)) return;
  add_computed(
      row, reg,
      {{DW_OP_call_frame_cfa}, {DW_OP_plus_uconst, static_cast<u64>(from_cfa)}, {DW_OP_deref}});
}

void add_computed(CfiRow& row, Register reg, DwarfExpression value) {
  CfiRow::Unusual unusual = row.unusual ? *row.unusual : CfiRow::Unusual();
  unusual.registers.push_back({reg, std::move(value)});
  row.unusual = std::make_shared<CfiRow::Unusual>(std::move(unusual));
}

std::optional<i64> saved_at(const CfiRow& row, Register reg) {
  for (size_t i = 0; i < row.saved_count; ++i) {
    if (row.saved[i].reg == reg) return row.saved[i].words_from_cfa * CfiRow::kWordSize;
  }
  if (!row.unusual) return std::nullopt;
  for (const auto& [computed, value] : row.unusual->registers) {
    if (computed == reg && value.size() == 3 && value[0].code == DW_OP_call_frame_cfa &&
        value[1].code == DW_OP_plus_uconst && value[2].code == DW_OP_deref) {
      return static_cast<i64>(value[1].operand);
    }
  }
  return std::nullopt;
}

std::optional<i64> record_in(const CfiRow& row) {
  const auto record = saved_at(row, kFp);
  const auto link = saved_at(row, row.return_column);
  return record && link && static_cast<u64>(*link) - static_cast<u64>(*record) == CfiRow::kWordSize
             ? record
             : std::nullopt;
}

}  // namespace perfpipe::unwind::aarch64
