#include "code/dwarf/units.h"

#include <filesystem>

#include "base/hash.h"
#include "code/dwarf/die.h"

namespace perfpipe::dwarf {
namespace {

SplitFile split_file_of(Dwarf_Die root) {
  SplitFile file{die::text(root, DW_AT_dwo_name), die::text(root, DW_AT_comp_dir)};
  if (file.path.empty()) file.path = die::text(root, DW_AT_GNU_dwo_name);
  dwarf_cu_info(root.cu, nullptr, nullptr, nullptr, nullptr, &file.unit_id, nullptr, nullptr);
  return file;
}

}  // namespace

std::vector<std::string> SplitFile::places(const elf::File& holder) const {
  const std::filesystem::path home = std::filesystem::path(holder.path()).parent_path();
  return {home / path, home / build_folder / path};
}

std::vector<SplitFile> split_files_of(elf::File& file) {
  std::vector<SplitFile> files;
  // Split DWARF keeps its addresses here, so without the section nothing need be inflated.
  Dwarf* dwarf =
      file.section(".debug_addr") != nullptr ? file.dwarf(elf::DwarfUse::kScopes) : nullptr;
  Dwarf_CU* unit = nullptr;
  Dwarf_Die root;
  while (dwarf_get_units(dwarf, unit, &unit, nullptr, nullptr, &root, nullptr) == 0) {
    if (const SplitFile split = split_file_of(root); !split.path.empty()) files.push_back(split);
  }
  return files;
}

UnitIndex::UnitIndex(elf::File& file) : file_(file), dwarf_(file.dwarf(elf::DwarfUse::kScopes)) {
  if (dwarf_ == nullptr) return;
  for (const elf::Section& section : file.sections()) {
    if (section.is_code()) lowest_code_ = std::min(lowest_code_, section.address);
  }
  // libdw reads every unit's header before it serves any; here that is done in bounded memory.
  Dwarf_CU* unit = nullptr;
  u8 type = 0;
  Dwarf_Die root;
  while (dwarf_get_units(dwarf_, unit, &unit, nullptr, &type, &root, nullptr) == 0) {
    if (type != DW_UT_compile && type != DW_UT_skeleton) continue;
    unlisted_.push_back(dwarf_dieoffset(&root));
    evict_pages_before(unlisted_.back());
  }
  read_aranges();
  for (const auto& package : file.packages()) packages_.emplace_back(*package);
}

void UnitIndex::read_aranges() {
  Dwarf_Aranges* aranges = nullptr;
  size_t count = 0;
  if (dwarf_getaranges(dwarf_, &aranges, &count) != 0) return;
  std::vector<Index::Range> ranges;
  HashSet<Dwarf_Off> listed;
  for (size_t i = 0; i < count; ++i) {
    Dwarf_Addr start = 0;
    Dwarf_Word size = 0;
    Dwarf_Off root = 0;
    dwarf_getarangeinfo(dwarf_onearange(aranges, i), &start, &size, &root);
    if (start < lowest_code_) continue;
    ranges.push_back({start, start + size, root});
    listed.insert(root);
  }
  listed_ = Index(std::move(ranges));
  std::erase_if(unlisted_, [&listed](Dwarf_Off root) { return listed.contains(root); });
}

void UnitIndex::read_unlisted_units() {
  std::vector<Index::Range> ranges;
  for (const Dwarf_Off offset : unlisted_) {
    Dwarf_Die root;
    if (dwarf_offdie(dwarf_, offset, &root) == nullptr) continue;
    for (const auto& [start, end] : ranges_of(root)) ranges.push_back({start, end, offset});
    evict_pages_before(offset);
  }
  by_own_ranges_.emplace(std::move(ranges));
}

// A page fault maps the neighbouring pages too, so reading each unit's header would load them all.
void UnitIndex::evict_pages_before(Dwarf_Off reached) {
  constexpr Dwarf_Off kStride = Dwarf_Off{8} << 20;
  if (reached - evicted_at_ < kStride) return;
  file_.evict_debug_info();
  evicted_at_ = reached;
}

std::optional<Unit> UnitIndex::find(ElfAddress address) {
  const Index::Range* range = listed_.find(static_cast<u64>(address));
  if (range == nullptr) {
    if (!by_own_ranges_) read_unlisted_units();
    range = by_own_ranges_->find(static_cast<u64>(address));
  }
  Unit unit{};
  if (range == nullptr || dwarf_offdie(dwarf_, range->value, &unit.skeleton) == nullptr) return {};
  u8 type = 0;
  dwarf_cu_info(unit.skeleton.cu, nullptr, &type, nullptr, nullptr, nullptr, nullptr, nullptr);
  unit.root = unit.skeleton;
  if (type == DW_UT_skeleton) unit.root = split_unit_of(unit.skeleton).value_or(unit.skeleton);
  return unit;
}

std::optional<Dwarf_Die> UnitIndex::split_unit_of(Dwarf_Die skeleton) {
  for (Package& package : packages_) {
    if (const auto root = package.unit_of(skeleton)) return root;
  }
  // libdw maps the .dwo file, which the next build overwrites.
  const auto [entry, is_new] = dwo_watches_.try_emplace(skeleton.addr);
  if (is_new) {
    for (const std::string& path : split_file_of(skeleton).places(file_)) {
      if (const Fd fd = open_regular_file(path))
        entry->second.emplace_back(fd, FileWatch::Growth::kIsChange, path);
    }
  }
  if (std::ranges::any_of(entry->second, [](FileWatch& watch) { return watch.poll(); })) return {};
  Dwarf_Die root{};
  dwarf_cu_info(skeleton.cu, nullptr, nullptr, nullptr, &root, nullptr, nullptr, nullptr);
  return root.addr != nullptr ? std::optional(root) : std::nullopt;
}

std::vector<std::pair<u64, u64>> UnitIndex::ranges_of(Dwarf_Die die) const {
  std::vector<std::pair<u64, u64>> ranges;
  Dwarf_Addr base = 0;
  Dwarf_Addr start = 0;
  Dwarf_Addr end = 0;
  for (ptrdiff_t at = 0; (at = dwarf_ranges(&die, at, &base, &start, &end)) > 0;) {
    if (start < lowest_code_ || start >= end) continue;
    if (!ranges.empty() && ranges.back().second == start) {
      ranges.back().second = end;
    } else {
      ranges.emplace_back(start, end);
    }
  }
  return ranges;
}

}  // namespace perfpipe::dwarf
