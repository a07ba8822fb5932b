#include "code/dwarf/checksums.h"

#include <libelf.h>

#include <filesystem>

#include "base/cursor.h"
#include "base/error.h"
#include "code/dwarf/die.h"
#include "code/elf/leb128.h"

namespace perfpipe::dwarf {
namespace {

using elf::take_uleb;

constexpr size_t kMd5Size = 16;

Bytes take_form(Cursor& cursor, u64 form, size_t offset_size) {
  switch (form) {
    case DW_FORM_string: return cursor.c_string("path");
    case DW_FORM_udata: take_uleb(cursor); return {};
    case DW_FORM_block: return cursor.take(take_uleb(cursor), "block");
    case DW_FORM_data1: return cursor.take(1, "data");
    case DW_FORM_data2: return cursor.take(2, "data");
    case DW_FORM_data4: return cursor.take(4, "data");
    case DW_FORM_data8: return cursor.take(8, "data");
    case DW_FORM_data16: return cursor.take(kMd5Size, "data");
    // The other forms of a line table's header are offsets of strings.
    default: return cursor.take(offset_size, "offset");
  }
}

// The tables of folders and of files have one layout. The result has each entry's MD5, if any.
std::vector<Bytes> take_entries(Cursor& cursor, size_t offset_size) {
  std::vector<std::pair<u64, u64>> columns(cursor.read<u8>("entry_format_count"));
  for (auto& [content, form] : columns) {
    content = take_uleb(cursor);
    form = take_uleb(cursor);
  }
  std::vector<Bytes> sums;
  for (u64 left = take_uleb(cursor); left > 0 && !columns.empty(); --left) {
    sums.emplace_back();
    for (const auto& [content, form] : columns) {
      const Bytes value = take_form(cursor, form, offset_size);
      // Assemblers write zeros for a file that came without a sum.
      if (content == DW_LNCT_MD5 && value.find_first_not_of('\0') != value.npos)
        sums.back() = value;
    }
  }
  return sums;
}

// The layout is that of section 6.2.4 of DWARF 5.
std::vector<Bytes> sums_in_header(Cursor cursor) {
  const size_t offset_size = cursor.read<u32>("unit_length") == ~u32{0} ? 8 : 4;
  if (offset_size == 8) cursor.take(8, "unit_length");
  if (cursor.read<u16>("version") != 5) return {};
  cursor.take(2 + offset_size + 5, "header");
  cursor.take(cursor.read<u8>("opcode_base") - 1, "standard_opcode_lengths");
  take_entries(cursor, offset_size);
  return take_entries(cursor, offset_size);
}

// libelf has the section as libdw sees it, which is inflated.
Bytes line_tables_of(const elf::File& file) {
  const elf::Section* section = file.section(".debug_line");
  if (section == nullptr) section = file.section(".zdebug_line");
  if (section == nullptr) return {};
  const Elf_Data* data = elf_getdata(elf_getscn(file.handle(), section->index), nullptr);
  if (data == nullptr || data->d_buf == nullptr) return {};
  return {static_cast<const char*>(data->d_buf), data->d_size};
}

}  // namespace

Bytes SourceChecksums::md5_of(ElfAddress address, std::string_view path) {
  const std::optional<Unit> unit = units_.find(address);
  if (!unit || file_.dwarf(elf::DwarfUse::kLines) == nullptr) return {};
  const auto [sums, is_new] = by_unit_.try_emplace(unit->skeleton.addr);
  if (is_new) sums->second = read_unit(unit->skeleton);
  const auto found = sums->second.find(std::filesystem::path(path).lexically_normal().string());
  return found == sums->second.end() ? Bytes() : found->second;
}

StringMap<Bytes> SourceChecksums::read_unit(Dwarf_Die unit) const {
  const Bytes tables = line_tables_of(file_);
  const std::optional<u64> offset = die::number(unit, DW_AT_stmt_list);
  Dwarf_Files* files = nullptr;
  if (!offset || *offset > tables.size() || dwarf_getsrcfiles(&unit, &files, nullptr) != 0)
    return {};
  std::vector<Bytes> sums;
  try {
    sums = sums_in_header(Cursor(tables.substr(*offset), file_.byte_order()));
  } catch (const Malformed&) {
    return {};
  }

  const std::filesystem::path folder = die::text(unit, DW_AT_comp_dir);
  StringMap<Bytes> by_path;
  for (size_t index = 0; index < sums.size(); ++index) {
    const char* name = dwarf_filesrc(files, index, nullptr, nullptr);
    if (name == nullptr || sums[index].empty()) continue;
    const std::filesystem::path path = folder.is_absolute() ? folder / name : name;
    by_path[path.lexically_normal().string()] = sums[index];
  }
  return by_path;
}

}  // namespace perfpipe::dwarf
