// Our reader of call frame information is held against libdw's.
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gtest/gtest.h>
#include <link.h>

#include "base/text.h"
#include "code/dwarf/cfi.h"
#include "code/dwarf/frame_program.h"

namespace perfpipe::dwarf {
namespace {

using namespace std::string_view_literals;

std::string text_of(const DwarfExpression& expression) {
  std::string text;
  for (const DwarfOperation& op : expression) {
    text += fmt::format("{:x}({},{})", op.code, op.operand, op.second_operand);
  }
  return text;
}

std::string text_of(const std::optional<CfiRow>& row) {
  if (!row) return "none";
  const CfiRow::Unusual unusual = row->unusual ? *row->unusual : CfiRow::Unusual();
  std::array<DwarfExpression, CfiRow::kRegisterCount> values;
  for (const auto& [reg, value] : unusual.registers) values[reg] = value;
  for (const CfiRow::Saved saved : std::span(row->saved.data(), row->saved_count)) {
    const auto offset = static_cast<u64>(saved.words_from_cfa * CfiRow::kWordSize);
    values[saved.reg] = {{DW_OP_call_frame_cfa}, {DW_OP_plus_uconst, offset}, {DW_OP_deref}};
  }
  const DwarfExpression plain = {
      {DW_OP_bregx, row->cfa_register, static_cast<u64>(row->cfa_offset)}};
  std::string text = fmt::format("{} {} {}", row->is_signal_frame, row->is_outermost,
                                 text_of(unusual.cfa.empty() ? plain : unusual.cfa));
  for (int reg = 0; reg <= row->return_column; ++reg) {
    if (!values[reg].empty()) text += fmt::format(" r{}={}", reg, text_of(values[reg]));
  }
  return text;
}

DwarfExpression expression_of(const Dwarf_Op* ops, size_t count) {
  DwarfExpression expression;
  for (const Dwarf_Op& op : std::span(ops, count)) {
    expression.push_back({op.atom, op.number, op.number2});
  }
  return expression;
}

// libdw says where a register is, and a row says what it holds.
DwarfExpression value_at(DwarfExpression place) {
  if (place.front().code == DW_OP_regx) return {{DW_OP_bregx, place.front().operand}};
  if (place.size() == 1) place.push_back({DW_OP_plus_uconst, 0});
  place.back().code == DW_OP_stack_value ? place.pop_back() : place.push_back({DW_OP_deref});
  return place.size() > 1 ? place : DwarfExpression();  // The CFA alone is the stack pointer.
}

std::optional<CfiRow> row_by_libdw(Dwarf_CFI* table, u64 address) {
  Dwarf_Frame* frame = nullptr;
  if (dwarf_cfi_addrframe(table, address, &frame) != 0) return std::nullopt;
  const std::unique_ptr<Dwarf_Frame, void (*)(void*)> owner(frame, std::free);
  CfiRow row;
  row.return_column = dwarf_frame_info(frame, nullptr, nullptr, &row.is_signal_frame);
  Dwarf_Op* ops = nullptr;
  size_t count = 0;
  if (dwarf_frame_cfa(frame, &ops, &count) != 0 || count == 0) return std::nullopt;
  CfiRow::Unusual rules{expression_of(ops, count), {}};
  for (u8 reg = 0; reg <= row.return_column; ++reg) {
    std::array<Dwarf_Op, 3> room;
    if (dwarf_frame_register(frame, reg, room.data(), &ops, &count) != 0) return std::nullopt;
    if (count != 0) rules.registers.push_back({reg, value_at(expression_of(ops, count))});
    row.is_outermost = count == 0 && ops != nullptr;
  }
  row.unusual = std::make_shared<CfiRow::Unusual>(std::move(rules));
  return row;
}

// This looks at every `step`th address of the file's code, and returns how many have a row.
size_t compare_with_libdw(const std::string& path, u64 step) {
  const auto file = elf::File::open(open_regular_file(path), path);
  if (!file) return 0;
  const std::unique_ptr<Dwarf_CFI, int (*)(Dwarf_CFI*)> theirs(dwarf_getcfi_elf(file->handle()),
                                                               dwarf_cfi_end);
  Cfi ours(*file, [] { return nullptr; });
  size_t rows = 0;
  for (const elf::Section& section : file->sections()) {
    for (u64 at = section.address; section.is_code() && section.holds(at); at += step) {
      const std::optional<CfiRow> row = ours.eh_frame_row_at(ElfAddress{at});
      EXPECT_EQ(text_of(row), text_of(row_by_libdw(theirs.get(), at)))
          << fmt::format("{} at {:#x}", path, at);
      if (::testing::Test::HasFailure()) return rows;
      rows += row ? 1 : 0;
    }
  }
  return rows;
}

// CFI_FILES, a list with colons, names files to compare at every address instead.
TEST(Rows, AreThoseOfLibdw) {
  if (const char* chosen = std::getenv("CFI_FILES")) {
    for (const std::string_view path : split(chosen, ':')) {
      fmt::print("{}: {} rows\n", path, compare_with_libdw(std::string(path), 1));
    }
    return;
  }
  std::vector<std::string> libraries;
  const auto note = [](dl_phdr_info* library, size_t /*size*/, void* list) {
    static_cast<std::vector<std::string>*>(list)->emplace_back(library->dlpi_name);
    return 0;
  };
  dl_iterate_phdr(note, &libraries);
  size_t rows = 0;
  for (const std::string& path : libraries) rows += compare_with_libdw(path, 251);
  EXPECT_GT(rows, 5000U);
}

std::string entry_of(const std::string& body) {
  const u32 length = body.size();
  return std::string(bytes_of(&length)) + body;
}

// The one function lies at 0x10, is 0x10 long, and starts with CFA = r31 and its caller in r30.
std::optional<CfiRow> row_after(Bytes instructions, u64 address, Bytes letters = "zR") {
  const std::string cie =
      entry_of(fmt::format("{}{}{}", "\0\0\0\0\1"sv, letters, "\0\4\x78\x1e\1\x02\x0c\x1f\0"sv));
  const u32 distance = cie.size() + 4;
  const std::string bytes =
      cie + entry_of(fmt::format("{}{}{}", bytes_of(&distance), "\x10\0\x10\0\0"sv, instructions));
  return row_in(elf::FrameTable({.bytes = bytes}), ElfAddress{address});
}

TEST(Rows, TakeTheExtensionsOfAarch64) {
  const Bytes signs_and_saves = "\x41\x2d\x41\x0e\x10\x9e\x01\x05\x48\x02";
  const auto leaf = row_after(signs_and_saves, 0x17, "zRB");
  ASSERT_TRUE(leaf);
  EXPECT_FALSE(leaf->is_outermost);
  EXPECT_EQ(leaf->saved_count, 0);
  const auto body = row_after(signs_and_saves, 0x18, "zRB");
  ASSERT_TRUE(body && body->saved_count == 1);
  EXPECT_EQ(body->cfa_offset, 16);
  EXPECT_EQ(body->saved[0].reg, 30);
  EXPECT_EQ(body->saved[0].words_from_cfa, -1);
}

TEST(Rows, AreNotMadeUpFromWhatCannotBeRead) {
  EXPECT_TRUE(row_after("", 0x1f));
  EXPECT_FALSE(row_after("", 0x20));
  EXPECT_FALSE(row_after("", 0x10, "zRX"));
  EXPECT_FALSE(row_after("\x0b", 0x10));      // restores what was never remembered
  EXPECT_FALSE(row_after("\x3f\x01", 0x10));  // an unknown instruction
  EXPECT_FALSE(row_after("\x0e\x80", 0x10));  // a number that is cut short
}

}  // namespace
}  // namespace perfpipe::dwarf
