#include "code/types/variable_scopes.h"

#include <span>

namespace perfpipe::types {
namespace {

using Ops = std::span<const Dwarf_Op>;

bool is_register(const Dwarf_Op& op) { return op.atom >= DW_OP_reg0 && op.atom <= DW_OP_reg31; }

// A location list is not one expression, and gives no operations.
Ops expression_of(Dwarf_Attribute* attribute) {
  Dwarf_Op* ops = nullptr;
  size_t count = 0;
  if (dwarf_getlocation(attribute, &ops, &count) != 0) return {};
  return {ops, count};
}

std::optional<u8> frame_base_of(Dwarf_Die function) {
  Dwarf_Attribute attribute;
  const Ops ops = expression_of(dwarf_attr(&function, DW_AT_frame_base, &attribute));
  if (ops.size() != 1) return std::nullopt;
  if (ops[0].atom == DW_OP_call_frame_cfa) return kCfaRegister;
  if (is_register(ops[0])) return ops[0].atom - DW_OP_reg0;
  return std::nullopt;
}

Dwarf_CU* source_unit_of(Dwarf_Die scope) {
  for (int step = 0; step < die::kMaxOrigins; ++step) {
    const auto origin = die::own_reference(scope, DW_AT_abstract_origin);
    if (!origin) break;
    scope = *origin;
  }
  return scope.cu;
}

// This removes the leading operations that only add constants, and returns their sum.
u64 take_addend(Dwarf_Attribute attribute, Ops& ops) {
  u64 sum = 0;
  while (!ops.empty()) {
    if (ops[0].atom == DW_OP_plus_uconst) {
      sum += ops[0].number;
      ops = ops.subspan(1);
      continue;
    }
    const auto constant = die::constant(attribute, ops[0]);
    if (!constant || ops.size() < 2 || (ops[1].atom != DW_OP_plus && ops[1].atom != DW_OP_minus)) {
      break;
    }
    sum += ops[1].atom == DW_OP_plus ? *constant : -*constant;
    ops = ops.subspan(2);
  }
  return sum;
}

class ScopeReader {
 public:
  ScopeReader(Dwarf_Die function, const dwarf::UnitIndex& units, TypeTable& types)
      : units_(units), types_(types) {
    Dwarf_Die unit;
    if (dwarf_diecu(&function, &unit, nullptr, nullptr) != nullptr) result_.unit = die::name(unit);
    result_.frame_base = frame_base_of(function);
    read_scope(function, {}, 0);
  }

  FunctionScopes take() { return std::move(result_); }

 private:
  void read_scope(Dwarf_Die die, const std::vector<elf::CodeRange>& outer, int depth) {
    std::vector<elf::CodeRange> ranges;
    for (const auto& [begin, end] : units_.ranges_of(die)) {
      ranges.push_back({ElfAddress{begin}, ElfAddress{end}});
    }
    if (!die::has(die, DW_AT_low_pc) && !die::has(die, DW_AT_ranges)) ranges = outer;

    const size_t index = result_.scopes.size();
    result_.scopes.push_back({die::name(die), ranges, {}, source_unit_of(die)});
    die::for_each_child(die, [&](Dwarf_Die child) { read_child(child, index, ranges, depth); });
  }

  void read_child(Dwarf_Die child, size_t scope, const std::vector<elf::CodeRange>& ranges,
                  int depth) {
    if (depth > die::kMaxDepth) return;
    switch (die::tag(child)) {
      case DW_TAG_lexical_block:
      case DW_TAG_inlined_subroutine: read_scope(child, ranges, depth + 1); break;
      case DW_TAG_GNU_formal_parameter_pack:
        die::for_each_child(child,
                            [&](Dwarf_Die one) { read_child(one, scope, ranges, depth + 1); });
        break;
      case DW_TAG_variable:
      case DW_TAG_formal_parameter:
        if (std::vector<Location> locations = locations_of(child, ranges); !locations.empty()) {
          result_.scopes[scope].variables.push_back(
              {die::name(child), &types_.type_of(child), std::move(locations)});
        }
        break;
      default: break;
    }
  }

  std::vector<Location> locations_of(Dwarf_Die variable, const std::vector<elf::CodeRange>& scope) {
    std::vector<Location> locations;
    Dwarf_Attribute attribute;
    if (dwarf_attr(&variable, DW_AT_location, &attribute) == nullptr) return locations;
    if (const Ops ops = expression_of(&attribute); !ops.empty()) {
      for (const elf::CodeRange& range : scope) add_pieces(attribute, ops, range, locations);
      return locations;
    }
    Dwarf_Addr base = 0;
    Dwarf_Addr begin = 0;
    Dwarf_Addr end = 0;
    Dwarf_Op* ops = nullptr;
    size_t count = 0;
    ptrdiff_t next = 0;
    while ((next = dwarf_getlocations(&attribute, next, &base, &begin, &end, &ops, &count)) > 0) {
      add_pieces(attribute, {ops, count}, {ElfAddress{begin}, ElfAddress{end}}, locations);
    }
    return locations;
  }

  void add_pieces(Dwarf_Attribute attribute, Ops ops, elf::CodeRange range,
                  std::vector<Location>& locations) const {
    u64 piece_offset = 0;
    while (!ops.empty()) {
      const auto piece = std::find_if(ops.begin(), ops.end(), [](const Dwarf_Op& op) {
        return op.atom == DW_OP_piece || op.atom == DW_OP_bit_piece;
      });
      if (piece != ops.end() && piece->atom == DW_OP_bit_piece) return;
      const size_t length = piece - ops.begin();
      const u64 piece_size = piece == ops.end() ? 0 : piece->number;
      if (auto location = interpret(attribute, ops.first(length), range)) {
        location->piece_offset = piece_offset;
        location->piece_size = piece_size;
        locations.push_back(*location);
      }
      piece_offset += piece_size;
      ops = ops.subspan(std::min(length + 1, ops.size()));
    }
  }

  std::optional<Location> interpret(Dwarf_Attribute attribute, Ops ops,
                                    elf::CodeRange range) const {
    if (ops.empty()) return std::nullopt;
    Location location{.range = range};
    if (ops.size() == 1 && is_register(ops[0])) {
      location.base = ops[0].atom - DW_OP_reg0;
      return location;
    }
    if (!read_base(attribute, ops[0], location)) return std::nullopt;
    ops = ops.subspan(1);
    location.offset = static_cast<i64>(location.offset + take_addend(attribute, ops));
    if (location.offset != static_cast<i32>(location.offset)) return std::nullopt;

    const bool loads = !ops.empty() && ops.front().atom == DW_OP_deref;
    const bool is_value = !ops.empty() && ops.back().atom == DW_OP_stack_value;
    if (ops.size() != static_cast<size_t>(loads) + static_cast<size_t>(is_value)) {
      return std::nullopt;
    }
    if (loads == is_value) location.kind = Location::Kind::kMemory;
    if (loads && !is_value) location.kind = Location::Kind::kIndirect;
    return location;
  }

  bool read_base(Dwarf_Attribute attribute, const Dwarf_Op& op, Location& location) const {
    if (op.atom >= DW_OP_breg0 && op.atom <= DW_OP_breg31) {
      location.base = op.atom - DW_OP_breg0;
      location.offset = static_cast<i64>(op.number);
      return true;
    }
    if (op.atom == DW_OP_fbreg && result_.frame_base) {
      location.base = *result_.frame_base;
      location.offset = static_cast<i64>(op.number);
      return true;
    }
    // A value in terms of a register on entry says what that register held there.
    Dwarf_Attribute inner;
    if ((op.atom != DW_OP_entry_value && op.atom != DW_OP_GNU_entry_value) ||
        dwarf_getlocation_attr(&attribute, &op, &inner) != 0) {
      return false;
    }
    const Ops on_entry = expression_of(&inner);
    if (on_entry.size() != 1 || !is_register(on_entry[0])) return false;
    location.base = on_entry[0].atom - DW_OP_reg0;
    location.range = {result_.entry(), result_.entry()};
    return true;
  }

  const dwarf::UnitIndex& units_;
  TypeTable& types_;
  FunctionScopes result_;
};

}  // namespace

FunctionScopes read_scopes(Dwarf_Die function, const dwarf::UnitIndex& units, TypeTable& types) {
  return ScopeReader(function, units, types).take();
}

}  // namespace perfpipe::types
