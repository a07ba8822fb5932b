#include "code/dwarf/inlines.h"

#include <boost/iterator/counting_iterator.hpp>
#include <filesystem>

#include "base/hash.h"
#include "code/dwarf/die.h"
#include "code/dwarf/function_names.h"
#include "code/dwarf/units.h"

namespace perfpipe::dwarf {
namespace {

constexpr u32 kPhysical = ~u32{0};

struct InlinedCall {
  Dwarf_Die die;
  u32 caller;  // an earlier call, or kPhysical
  std::optional<std::string_view> name;
};

struct InlineTree {
  std::vector<InlinedCall> calls;
  RangeIndex<u32> ranges;
};

using FunctionIndex = RangeIndex<Dwarf_Die>;

// Most functions lie directly in a unit or its namespaces, and finding those skips most DIEs. The
// rest, such as GCC's lambdas, lie inside types and other functions.
enum class Reach : u8 { kNamespaces, kEverywhere };

struct UnitFunctions {
  FunctionIndex index;
  Reach reach;
  bool has_scopes;
};

bool may_hold_functions(int tag, Reach reach) {
  switch (tag) {
    case DW_TAG_namespace:
    case DW_TAG_module: return true;
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
    case DW_TAG_enumeration_type:
    case DW_TAG_subprogram:
    case DW_TAG_lexical_block:
    case DW_TAG_inlined_subroutine: return reach == Reach::kEverywhere;
    default: return false;
  }
}

// Only some languages qualify a function's name by the scopes around it.
bool has_scopes(Dwarf_Die root) {
  switch (dwarf_srclang(&root)) {
    case DW_LANG_C_plus_plus:
    case DW_LANG_C_plus_plus_03:
    case DW_LANG_C_plus_plus_11:
    case DW_LANG_C_plus_plus_14:
    case DW_LANG_ObjC_plus_plus:
    case DW_LANG_Rust: return true;
    default: return false;
  }
}

std::string full_path(Unit& unit, const char* path) {
  if (path == nullptr) return "";
  const std::string_view folder = die::text(unit.skeleton, DW_AT_comp_dir);
  // libdw has joined a relative folder already: reproducible builds have those.
  if (path[0] == '/' || !folder.starts_with('/')) return path;
  return (std::filesystem::path(folder) / path).lexically_normal();
}

u64 address_of_row(Dwarf_Line* row) {
  Dwarf_Addr address = 0;
  return dwarf_lineaddr(row, &address) == 0 ? address : ~u64{0};
}

// Functions that were folded into one each keep their rows for its addresses. This takes the row
// whose line follows most closely on the first line of `function`.
Dwarf_Line* row_in_folded_code(Unit& unit, Dwarf_Line* found, Dwarf_Die function) {
  Dwarf_Lines* rows = nullptr;
  size_t count = 0;
  if (found == nullptr || dwarf_getsrclines(&unit.skeleton, &rows, &count) != 0) return found;
  const u64 address = address_of_row(found);
  const size_t first = *std::partition_point(
      boost::counting_iterator<size_t>(0), boost::counting_iterator<size_t>(count),
      [&](size_t index) { return address_of_row(dwarf_onesrcline(rows, index)) < address; });
  const u64 declared_at = die::number(function, DW_AT_decl_line).value_or(0);
  u64 least = ~u64{0};
  for (size_t index = first; address_of_row(dwarf_onesrcline(rows, index)) == address; ++index) {
    Dwarf_Line* row = dwarf_onesrcline(rows, index);
    int line = 0;
    bool is_end = false;
    dwarf_lineno(row, &line);
    dwarf_lineendsequence(row, &is_end);
    if (is_end || std::cmp_less(line, declared_at) || line - declared_at >= least) continue;
    least = line - declared_at;
    found = row;
  }
  return found;
}

void place_by_row(Unit& unit, Dwarf_Line* row, elf::SourceFrame& frame) {
  int line = 0;
  if (dwarf_lineno(row, &line) != 0) return;
  frame.file = full_path(unit, dwarf_linesrc(row, nullptr, nullptr));
  frame.line = static_cast<u32>(line);
}

void place_at_call(Unit& unit, Dwarf_Die& call, elf::SourceFrame& caller) {
  const std::optional<u64> file = die::number(call, DW_AT_call_file);
  Dwarf_Files* files = nullptr;
  if (!file || dwarf_getsrcfiles(&unit.skeleton, &files, nullptr) != 0) return;
  caller.file = full_path(unit, dwarf_filesrc(files, *file, nullptr, nullptr));
  caller.line = static_cast<u32>(die::number(call, DW_AT_call_line).value_or(0));
}

}  // namespace

class InlineIndex::Tables {
 public:
  explicit Tables(elf::File& file) : file_(file), units_(file) {}

  Result find(u64 address, Wanted wanted) {
    std::optional<Unit> unit = units_.find(ElfAddress{address});
    if (!unit) return {};
    const bool with_lines = wanted.lines && file_.dwarf(elf::DwarfUse::kLines) != nullptr;
    Result result;
    result.frames.emplace_back();
    Dwarf_Line* row = with_lines ? dwarf_getsrc_die(&unit->skeleton, address) : nullptr;
    place_by_row(*unit, row, result.frames.back());

    const UnitFunctions& functions = functions_for(unit->root, address);
    const FunctionIndex::Range* function = functions.index.find(address);
    if (function == nullptr) return result;
    InlineTree& tree = tree_of(function->value);
    const auto* innermost = tree.ranges.find(address);
    if (wanted.may_be_folded) {
      const Dwarf_Die holder = innermost ? tree.calls[innermost->value].die : function->value;
      place_by_row(*unit, row_in_folded_code(*unit, row, holder), result.frames.back());
    }
    for (u32 next = innermost != nullptr ? innermost->value : kPhysical; next != kPhysical;) {
      InlinedCall& call = tree.calls[next];
      if (!call.name) call.name = names_.name_of(call.die, functions.has_scopes);
      result.frames.back().name = *call.name;
      result.frames.emplace_back();
      if (with_lines) place_at_call(*unit, call.die, result.frames.back());
      next = call.caller;
    }
    if (wanted.physical_name || wanted.may_be_folded) {
      result.frames.back().name = names_.name_of(function->value, functions.has_scopes);
    }
    result.start = ElfAddress{function->start};
    result.size = function->end - function->start;
    return result;
  }

 private:
  const UnitFunctions& functions_for(Dwarf_Die root, u64 address) {
    const auto [entry, is_new] = functions_.try_emplace(root.addr);
    UnitFunctions& functions = entry->second;
    if (is_new) functions = index_functions(root, Reach::kNamespaces);
    if (functions.reach == Reach::kNamespaces && functions.index.find(address) == nullptr) {
      functions = index_functions(root, Reach::kEverywhere);
    }
    return functions;
  }

  UnitFunctions index_functions(Dwarf_Die root, Reach reach) const {
    std::vector<FunctionIndex::Range> ranges;
    collect_functions(root, reach, 0, ranges);
    return {FunctionIndex(std::move(ranges)), reach, has_scopes(root)};
  }

  void collect_functions(Dwarf_Die scope, Reach reach, int depth,
                         std::vector<FunctionIndex::Range>& ranges) const {
    if (depth > die::kMaxDepth) return;
    die::for_each_child(scope, [&](Dwarf_Die& die) {
      const int tag = dwarf_tag(&die);
      if (tag == DW_TAG_subprogram &&
          (die::has(die, DW_AT_low_pc) || die::has(die, DW_AT_ranges))) {
        for (const auto& [start, end] : units_.ranges_of(die)) ranges.push_back({start, end, die});
      }
      if (may_hold_functions(tag, reach)) collect_functions(die, reach, depth + 1, ranges);
    });
  }

  InlineTree& tree_of(Dwarf_Die function) {
    const auto [entry, is_new] = trees_.try_emplace(function.addr);
    InlineTree& tree = entry->second;
    if (is_new) {
      std::vector<RangeIndex<u32>::Range> ranges;
      collect_calls(function, kPhysical, 0, tree.calls, ranges);
      tree.ranges = RangeIndex<u32>(std::move(ranges));
    }
    return tree;
  }

  void collect_calls(Dwarf_Die scope, u32 caller, int depth, std::vector<InlinedCall>& calls,
                     std::vector<RangeIndex<u32>::Range>& ranges) const {
    if (depth > die::kMaxDepth) return;
    die::for_each_child(scope, [&](Dwarf_Die& die) {
      const int tag = dwarf_tag(&die);
      if (tag == DW_TAG_inlined_subroutine) {
        const auto call = static_cast<u32>(calls.size());
        calls.push_back({die, caller, std::nullopt});
        for (const auto& [start, end] : units_.ranges_of(die)) ranges.push_back({start, end, call});
        collect_calls(die, call, depth + 1, calls, ranges);
      } else if (tag == DW_TAG_lexical_block || tag == DW_TAG_try_block ||
                 tag == DW_TAG_catch_block) {
        collect_calls(die, caller, depth + 1, calls, ranges);
      }
    });
  }

  elf::File& file_;
  UnitIndex units_;
  FunctionNames names_;
  // The keys are the DIEs' places in memory, since offsets repeat between files.
  HashMap<void*, UnitFunctions> functions_;
  HashMap<void*, InlineTree> trees_;
};

InlineIndex::InlineIndex(elf::File& file) : tables_(std::make_unique<Tables>(file)) {}

InlineIndex::~InlineIndex() = default;

InlineIndex::Result InlineIndex::find(ElfAddress address, Wanted wanted) {
  return tables_->find(static_cast<u64>(address), wanted);
}

}  // namespace perfpipe::dwarf
