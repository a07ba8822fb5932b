#include "code/dwarf/package.h"

#include <gelf.h>
#include <sys/mman.h>

#include "base/cursor.h"
#include "base/error.h"
#include "code/dwarf/die.h"
#include "code/elf/debug_sections.h"

namespace perfpipe::dwarf {
namespace {

struct Part {
  std::string_view name;
  Bytes bytes;
  bool is_lent = false;  // all units share it, so it is too large to copy for each
};

// The columns of the index, in GNU's version 2 and in DWARF 5.
std::string_view section_of_column(u32 column, u16 version) {
  switch (column) {
    case 1: return ".debug_info.dwo";
    case 3: return ".debug_abbrev.dwo";
    case 4: return ".debug_line.dwo";
    case 5: return version == 2 ? ".debug_loc.dwo" : ".debug_loclists.dwo";
    case 6: return ".debug_str_offsets.dwo";
    case 8: return version == 2 ? "" : ".debug_rnglists.dwo";
    default: return "";
  }
}

template <class T>
void put(std::string& bytes, T value) {
  bytes += bytes_of(&value);
}

// An ELF file of these sections. One that is lent has a byte in its place until `lend` is called.
std::string image_of(const std::vector<Part>& parts) {
  std::string image(sizeof(Elf64_Ehdr), '\0');
  std::string names(1, '\0');
  std::vector<Elf64_Shdr> table(1);
  const auto add = [&](u32 type, Bytes bytes) {
    Elf64_Shdr& header = table.emplace_back();
    header.sh_name = names.size();
    header.sh_type = type;
    header.sh_offset = image.size();
    header.sh_size = bytes.size();
    image += bytes;
  };
  for (const Part& part : parts) {
    add(SHT_PROGBITS, part.is_lent ? part.bytes.substr(0, 1) : part.bytes);
    names.append(part.name).push_back('\0');
  }
  add(SHT_STRTAB, names + '\0');
  image.resize((image.size() + 7) / 8 * 8);

  Elf64_Ehdr header{};
  constexpr char kOrder = std::endian::native == std::endian::little ? ELFDATA2LSB : ELFDATA2MSB;
  std::ranges::copy(std::string(ELFMAG) + char{ELFCLASS64} + kOrder + char{EV_CURRENT},
                    header.e_ident);
  header.e_type = ET_REL;
  header.e_version = EV_CURRENT;
  header.e_ehsize = sizeof header;
  header.e_shoff = image.size();
  header.e_shentsize = sizeof(Elf64_Shdr);
  header.e_shnum = table.size();
  header.e_shstrndx = table.size() - 1;
  return image.replace(0, sizeof header, bytes_of(&header))
      .append(bytes_of(table.data(), table.size()));
}

void lend(const std::vector<Part>& parts, Elf* elf) {
  for (size_t index = 0; index < parts.size(); ++index) {
    Elf_Data* data =
        parts[index].is_lent ? elf_getdata(elf_getscn(elf, index + 1), nullptr) : nullptr;
    if (data == nullptr) continue;
    data->d_buf = const_cast<char*>(parts[index].bytes.data());
    data->d_size = parts[index].bytes.size();
  }
}

// This is libelf's view of a section of the file that holds `die`, so it is inflated.
Bytes section_beside(Dwarf_Die die, std::string_view wanted) {
  Elf* elf = dwarf_getelf(dwarf_cu_getdwarf(die.cu));
  size_t names = 0;
  elf_getshdrstrndx(elf, &names);
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    GElf_Shdr header{};
    gelf_getshdr(section, &header);
    const char* name = elf_strptr(elf, names, header.sh_name);
    const Elf_Data* data =
        name != nullptr && name == wanted ? elf_getdata(section, nullptr) : nullptr;
    if (data != nullptr && data->d_buf != nullptr)
      return {static_cast<char*>(data->d_buf), data->d_size};
  }
  return {};
}

constexpr u8 kSkeletonAbbreviation[] = {1,
                                        DW_TAG_compile_unit,
                                        DW_CHILDREN_no,  //
                                        0xb0,
                                        0x42,
                                        DW_FORM_string,  // DW_AT_GNU_dwo_name
                                        0xb1,
                                        0x42,
                                        DW_FORM_data8,  // DW_AT_GNU_dwo_id
                                        0xb2,
                                        0x42,
                                        DW_FORM_sec_offset,  // DW_AT_GNU_ranges_base
                                        0xb3,
                                        0x42,
                                        DW_FORM_sec_offset,  // DW_AT_GNU_addr_base
                                        DW_AT_low_pc,
                                        DW_FORM_addr,
                                        0,
                                        0,
                                        0};

// The same skeleton in DWARF 4, but with another path for its .dwo file.
std::string redirected(Dwarf_Die skeleton, const std::string& path) {
  u64 id = 0;
  u8 address_size = 0;
  Dwarf_Addr base = 0;
  dwarf_cu_info(skeleton.cu, nullptr, nullptr, nullptr, nullptr, &id, &address_size, nullptr);
  dwarf_lowpc(&skeleton, &base);
  // libdw checks such an offset against a section that DWARF 5 lacks, so it is read as stored.
  const auto offset = [&skeleton](unsigned name) {
    Dwarf_Attribute found;
    const bool has_it = dwarf_attr(&skeleton, name, &found) && found.form == DW_FORM_sec_offset;
    return has_it ? load<u32>(reinterpret_cast<const char*>(found.valp)) : 0;
  };
  std::string unit;
  put<u16>(unit, 4);  // version
  put<u32>(unit, 0);  // where its abbreviations start
  put(unit, address_size);
  put<u8>(unit, 1);  // its abbreviation
  unit.append(path).push_back('\0');
  put(unit, id);
  put(unit, offset(DW_AT_GNU_ranges_base));
  put(unit, offset(die::has(skeleton, DW_AT_addr_base) ? DW_AT_addr_base : DW_AT_GNU_addr_base));
  address_size == sizeof(u32) ? put<u32>(unit, base) : put<u64>(unit, base);
  std::string length;
  put<u32>(length, unit.size());
  return length + unit;
}

}  // namespace

// A split unit, and the made-up skeleton through which libdw has opened it.
class Package::Joined {
 public:
  Joined(Dwarf_Die skeleton, const std::vector<Part>& parts) {
    const Fd dwo(memfd_create("dwo", MFD_CLOEXEC));
    if (!dwo || !write_all(dwo.get(), image_of(parts))) return;
    const std::string unit = redirected(skeleton, fmt::format("/proc/self/fd/{}", dwo.get()));
    const std::vector<Part> own = {
        {".debug_info", unit},
        {".debug_abbrev", bytes_of(&kSkeletonAbbreviation)},
        {".debug_addr", section_beside(skeleton, ".debug_addr"), true},
        {".debug_ranges", section_beside(skeleton, ".debug_ranges"), true}};
    image_ = image_of(own);
    elf_.reset(elf_memory(image_.data(), image_.size()));
    lend(own, elf_.get());
    dwarf_.reset(dwarf_begin_elf(elf_.get(), DWARF_C_READ, nullptr));
    Dwarf_CU* first = nullptr;
    dwarf_get_units(dwarf_.get(), nullptr, &first, nullptr, nullptr, nullptr, &root_);
    if (root_.addr != nullptr) lend(parts, dwarf_getelf(dwarf_cu_getdwarf(root_.cu)));
  }

  std::optional<Dwarf_Die> root() const { return root_.addr ? std::optional(root_) : std::nullopt; }

 private:
  std::string image_;
  std::unique_ptr<Elf, decltype(&elf_end)> elf_{nullptr, elf_end};
  std::unique_ptr<Dwarf, decltype(&dwarf_end)> dwarf_{nullptr, dwarf_end};
  Dwarf_Die root_{};
};

Package::Package(const elf::File& file) : file_(file) {
  try {
    if (file.byte_order() == std::endian::native) read_index();
  } catch (const Malformed&) {
    rows_.clear();
  }
}

Package::~Package() = default;

void Package::read_index() {
  Cursor cursor(section(".debug_cu_index"));
  const auto read_words = [&cursor](u64 count, const char* name) {
    std::vector<u32> words;
    while (words.size() < count) words.push_back(cursor.read<u32>(name));
    return words;
  };
  version_ = cursor.read<u32>("version") == 2 ? 2 : 5;
  const u64 column_count = cursor.read<u32>("section_count");
  const u64 unit_count = cursor.read<u32>("unit_count");
  const u64 slot_count = cursor.read<u32>("slot_count");
  Cursor ids(cursor.take(slot_count * sizeof(u64), "signatures"));
  for (const u32 row : read_words(slot_count, "index")) {
    const u64 id = ids.read<u64>("signature");
    if (row != 0 && row <= unit_count) rows_.emplace(id, row - 1);
  }
  columns_ = read_words(column_count, "section");
  offsets_ = read_words(unit_count * column_count, "offset");
  sizes_ = read_words(unit_count * column_count, "size");
}

Bytes Package::section(std::string_view name) {
  const auto [entry, is_new] = sections_.try_emplace(std::string(name));
  const elf::Section* stored = is_new ? file_.section(name) : nullptr;
  if (stored != nullptr)
    entry->second = elf::plain_contents(file_, *stored, inflated_.emplace_back());
  return entry->second;
}

std::optional<Dwarf_Die> Package::unit_of(Dwarf_Die skeleton) {
  u64 id = 0;
  dwarf_cu_info(skeleton.cu, nullptr, nullptr, nullptr, nullptr, &id, nullptr, nullptr);
  const auto row = rows_.find(id);
  if (row == rows_.end()) return std::nullopt;
  std::unique_ptr<Joined>& joined = joined_[id];
  if (joined) return joined->root();

  // libdw trusts the last string to end.
  const Bytes strings = section(".debug_str.dwo");
  std::vector<Part> parts = {{".debug_str.dwo", strings.substr(0, strings.rfind('\0') + 1), true}};
  for (size_t column = 0; column < columns_.size(); ++column) {
    const std::string_view name = section_of_column(columns_[column], version_);
    const Bytes whole = name.empty() ? Bytes() : section(name);
    const size_t cell = row->second * columns_.size() + column;
    if (offsets_[cell] < whole.size())
      parts.push_back({name, whole.substr(offsets_[cell], sizes_[cell])});
  }
  joined = std::make_unique<Joined>(skeleton, parts);
  return joined->root();
}

}  // namespace perfpipe::dwarf
