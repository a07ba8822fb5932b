#include "code/dwarf/cfi.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gelf.h>

#include <cstdlib>
#include <span>
#include <utility>

namespace perfpipe::dwarf {
namespace {

using Operations = std::span<const Dwarf_Op>;

DwarfExpression to_expression(Operations operations) {
  DwarfExpression expression;
  for (const Dwarf_Op& op : operations) {
    expression.push_back({op.atom, op.number, op.number2, op.offset});
  }
  return expression;
}

// libdw says where a register is. This gives the expression for what it holds.
DwarfExpression value_at(Operations location) {
  if (location.back().atom == DW_OP_stack_value) {
    return to_expression(location.first(location.size() - 1));
  }
  if (location.front().atom == DW_OP_regx) return {{DW_OP_bregx, location.front().number}};
  DwarfExpression expression = to_expression(location);
  expression.push_back({.code = DW_OP_deref, .position = ~u64{0}});
  return expression;
}

std::optional<std::int16_t> words_from_cfa(Operations location) {
  if (location.front().atom != DW_OP_call_frame_cfa) return std::nullopt;
  if (location.size() == 1) return 0;
  const auto offset = static_cast<i64>(location[1].number);
  const bool is_offset = location.size() == 2 && location[1].atom == DW_OP_plus_uconst;
  const i64 words = offset / CfiRow::kWordSize;
  if (!is_offset || offset % CfiRow::kWordSize != 0 || std::abs(words) >= CfiRow::Saved::kReach) {
    return std::nullopt;
  }
  return words;
}

bool is_the_cfa(Operations location) {
  return location.size() == 2 && location[0].atom == DW_OP_call_frame_cfa &&
         location[1].atom == DW_OP_stack_value;
}

std::optional<CfiRow> to_row(Dwarf_Frame* frame) {
  CfiRow row;
  CfiRow::Unusual unusual;
  const int return_register = dwarf_frame_info(frame, nullptr, nullptr, &row.is_signal_frame);
  Dwarf_Op* ops = nullptr;
  size_t count = 0;
  if (return_register < 0 || return_register >= CfiRow::kRegisterCount ||
      dwarf_frame_cfa(frame, &ops, &count) != 0 || count == 0) {
    return std::nullopt;
  }
  if (count == 1 && ops->atom == DW_OP_bregx && std::in_range<u8>(ops->number) &&
      std::in_range<i32>(static_cast<i64>(ops->number2))) {
    row.cfa_register = ops->number;
    row.cfa_offset = static_cast<i32>(ops->number2);
  } else {
    unusual.cfa = to_expression({ops, count});
  }

  row.return_column = return_register;
  // The general registers are numbered below the return address.
  for (int reg = return_register; reg >= 0; --reg) {
    std::array<Dwarf_Op, 3> room;
    if (dwarf_frame_register(frame, reg, room.data(), &ops, &count) != 0) return std::nullopt;
    const Operations location(ops, count);
    if (location.empty()) {
      // "Undefined" means something only for the return address: libdw says it of rbx by default.
      if (reg == return_register) row.is_outermost = ops != nullptr;
    } else if (const auto words = words_from_cfa(location);
               words && row.saved_count < row.saved.size()) {
      row.saved[row.saved_count++] = {static_cast<u8>(reg), *words};
    } else if (!is_the_cfa(location)) {  // The walk sets the stack pointer by itself.
      unusual.registers.push_back({static_cast<u8>(reg), value_at(location)});
    }
  }
  if (!unusual.cfa.empty() || !unusual.registers.empty()) {
    row.unusual = std::make_shared<CfiRow::Unusual>(std::move(unusual));
  }
  return row;
}

std::optional<CfiRow> row_in(Dwarf_CFI* table, ElfAddress address) {
  Dwarf_Frame* frame = nullptr;
  if (table == nullptr || dwarf_cfi_addrframe(table, static_cast<u64>(address), &frame) != 0) {
    return std::nullopt;
  }
  const std::unique_ptr<Dwarf_Frame, void (*)(void*)> owner(frame, std::free);
  return to_row(frame);
}

Dwarf_CFI* debug_frame_of(elf::File* file) {
  if (file == nullptr || !(file->section(".debug_frame") || file->section(".zdebug_frame"))) {
    return nullptr;
  }
  return dwarf_getcfi(file->dwarf(elf::DwarfUse::kFrames));
}

}  // namespace

Cfi::Cfi(elf::File& file, std::function<elf::File*()> debug_file)
    : file_(file), debug_file_(std::move(debug_file)), eh_frame_(dwarf_getcfi_elf(file.handle())) {}

Cfi::~Cfi() { dwarf_cfi_end(eh_frame_); }

std::optional<CfiRow> Cfi::row_at(ElfAddress address) {
  auto row = eh_frame_row_at(address);
  return row ? row : debug_frame_row_at(address);
}

std::optional<CfiRow> Cfi::eh_frame_row_at(ElfAddress address) {
  return row_in(eh_frame_, address);
}

std::optional<CfiRow> Cfi::debug_frame_row_at(ElfAddress address) {
  if (!debug_frame_) {
    debug_frame_ = debug_frame_of(&file_);
    if (*debug_frame_ == nullptr) debug_frame_ = debug_frame_of(debug_file_());
  }
  return row_in(*debug_frame_, address);
}

bool Cfi::is_near_entry_point(ElfAddress address) const {
  constexpr u64 kEntryCodeSize = 64;  // of the dynamic loader's, the longest
  GElf_Ehdr header;
  return gelf_getehdr(file_.handle(), &header) != nullptr && header.e_entry != 0 &&
         static_cast<u64>(address) - header.e_entry < kEntryCodeSize;
}

}  // namespace perfpipe::dwarf
