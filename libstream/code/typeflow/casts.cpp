#include "code/typeflow/casts.h"

#include <algorithm>
#include <bit>
#include <set>

#include "base/text.h"

namespace perfpipe::typeflow {
namespace {

using types::Embedding;

// The search for a pointer's other uses looks at this many instructions in each direction.
constexpr size_t kSearchLength = 96;
constexpr u32 kMaskDistance = 16;

// An instruction touches memory at this distance from the pointer.
struct Use {
  i64 offset;
  Usage usage;
  std::vector<u64> masks;  // that are applied to what it loads
};

// The pointer leads this far into an object of the type.
struct Reading {
  const Type* type;
  i64 offset;
};

// This collects the accesses that run with the same value of a register as one instruction does,
// and never without that instruction, or always before it.
class UseFinder {
 public:
  UseFinder(const Analysis& analysis, u32 index) : analysis_(analysis), graph_(analysis.graph()) {
    const disasm::Register base = graph_.instructions()[index].memory->base;
    walk_forwards(index, 1U << base);
    walk_backwards(index, base);
  }

  // The first is the instruction's own.
  std::vector<Use> take() { return std::move(uses_); }

 private:
  static bool is_copy(const disasm::Instruction& instruction) {
    const auto& [to, from, unused] = instruction.operands;
    return instruction.operation == disasm::Operation::kMove && to.is_register() &&
           from.is_register() && from.width == sizeof(u64);
  }

  static disasm::RegisterSet lost_by(const disasm::Instruction& instruction) {
    const bool is_call = instruction.operation == disasm::Operation::kCall;
    return instruction.written | (is_call ? ~disasm::kPreservedByCalls : 0);
  }

  void note(u32 index, disasm::RegisterSet holders) {
    const disasm::Instruction& instruction = graph_.instructions()[index];
    if (!instruction.touches_memory()) return;
    const disasm::Memory& memory = *instruction.memory;
    if (memory.base != disasm::kNoRegister && memory.index == disasm::kNoRegister &&
        disasm::holds(holders, memory.base)) {
      uses_.push_back({memory.displacement, analysis_.usage_of(index, memory), masks_after(index)});
    }
  }

  // Two bit-fields are compared by masking their exclusive or, so that keeps the bits in place too.
  std::vector<u64> masks_after(u32 load) const {
    using disasm::Operation;
    std::vector<u64> masks;
    disasm::RegisterSet holders = 0;
    for (u32 index = load; index < load + kMaskDistance; ++index) {
      const disasm::Instruction& instruction = graph_.instructions()[index];
      const auto& [to, from, unused] = instruction.operands;
      const auto is_held = [&](const disasm::Operand& operand) {
        return operand.is_register() ? !operand.is_high_byte && disasm::holds(holders, operand.reg)
                                     : operand.is_memory() && index == load;
      };
      const Operation operation = instruction.operation;
      if ((operation == Operation::kAnd || operation == Operation::kTest) && is_held(to) &&
          from.is_constant()) {
        masks.push_back(from.constant);
      }
      const bool passes_on =
          (operation == Operation::kMove && is_held(from)) ||
          (operation == Operation::kXor && !from.is_constant() && is_held(to) != is_held(from));
      holders = passes_on ? holders | instruction.written : holders & ~lost_by(instruction);
      if (holders == 0 || index + 1 == graph_.instructions().size() ||
          graph_.sole_predecessor(index + 1) != index)
        break;
    }
    return masks;
  }

  void walk_forwards(u32 first, disasm::RegisterSet first_holders) {
    std::deque<std::pair<u32, disasm::RegisterSet>> pending{{first, first_holders}};
    for (size_t steps = 0; steps < kSearchLength && !pending.empty(); ++steps) {
      auto [index, holders] = pending.front();
      pending.pop_front();
      note(index, holders);
      const disasm::Instruction& instruction = graph_.instructions()[index];
      const bool copies =
          is_copy(instruction) && disasm::holds(holders, instruction.operands[1].reg);
      holders = copies ? holders | instruction.written : holders & ~lost_by(instruction);
      if (holders == 0) continue;
      const disasm::Block& block = graph_.blocks()[graph_.block_of(index)];
      if (index + 1 < block.end) {
        pending.emplace_back(index + 1, holders);
        continue;
      }
      for (const u32 successor : block.successors) {
        const u32 next = graph_.blocks()[successor].first;
        if (graph_.sole_predecessor(next)) pending.emplace_back(next, holders);
      }
    }
  }

  void walk_backwards(u32 index, disasm::Register holder) {
    for (size_t steps = 0; steps < kSearchLength; ++steps) {
      const auto previous = graph_.sole_predecessor(index);
      if (!previous) return;
      index = *previous;
      const disasm::Instruction& instruction = graph_.instructions()[index];
      if (disasm::holds(lost_by(instruction), holder)) {
        if (!is_copy(instruction)) return;
        holder = instruction.operands[1].reg;
      }
      note(index, 1U << holder);
    }
  }

  const Analysis& analysis_;
  const disasm::FlowGraph& graph_;
  std::vector<Use> uses_;
};

// Here a type must be picked, not only checked, so accesses that are possible but odd count against
// it: a byte of a pointer or of a signed long, or two numbers taken as one.
bool is_usual(const Hit& hit, const Usage& usage) {
  const Type& type = hit.part->type().without_array();
  const types::Member* member = hit.part->member();
  if (type.has_members() || (member != nullptr && member->bit_size != 0)) return true;
  if (usage.width == type.size || usage.width > sizeof(u64)) return true;
  if (usage.width > type.size) return usage.is_plain_store && type.size * 2 == usage.width;
  return type.kind == Type::Kind::kInteger &&
         (!type.is_signed || type.size < sizeof(u64) || usage.width == sizeof(u32));
}

// The innermost member that holds both the pointer's object and the access is all that the code
// shows to be there.
Reading narrowed_to(Reading reading, const Type& inner, i64 access) {
  for (const types::Member& member : reading.type->members) {
    const Reading inside{member.type, reading.offset - static_cast<i64>(member.offset)};
    const i64 target = inside.offset + access;
    const bool has_access =
        target >= 0 && (target < static_cast<i64>(member.size) || member.type->is_open_ended());
    if (has_access && member.type->has_members() && !same_type(*member.type, inner) &&
        has_inside(*member.type, inside.offset, inner)) {
      return narrowed_to(inside, inner, access);
    }
  }
  return reading;
}

std::string_view first_template_argument(std::string_view name) {
  take_until(name, '<');
  int depth = 0;
  for (size_t at = 0; at < name.size(); ++at) {
    depth += (name[at] == '<' ? 1 : 0) - (name[at] == '>' ? 1 : 0);
    if (depth < 0 || (depth == 0 && name[at] == ',')) return trimmed(name.substr(0, at));
  }
  return {};
}

class CastFinder {
 public:
  CastFinder(const Analysis& analysis, u32 index)
      : analysis_(analysis),
        program_(analysis.program()),
        address_(analysis.graph().instructions()[index].address),
        uses_(UseFinder(analysis, index).take()) {}

  void try_union(const Type& pointers, i64 offset) {
    for (const types::Member& member : pointers.members) {
      if (member.type->kind == Type::Kind::kUnion) {
        try_union(*member.type, offset);
        continue;
      }
      const Type& target = program_.variables().target_of(*member.type);
      // Nothing can be read through void* or a function pointer as it is.
      if (target.size == 0) continue;
      if (fits({&target, offset}, uses_.front())) {
        own_readings_.push_back({&target, offset});
      } else if (target.has_members()) {
        try_containers(target, offset);
      }
    }
  }

  void try_containers(const Type& inner, i64 offset) {
    const bool may_be_array = may_be_in_array(inner, offset);
    const bool reaches_before = std::any_of(
        uses_.begin(), uses_.end(), [&](const Use& use) { return offset + use.offset < 0; });
    for (const Embedding& embedding : embeddings_of(inner)) {
      const Reading reading{embedding.outer, static_cast<i64>(embedding.offset) + offset};
      const Reading least = narrowed_to({reading.type, reading.offset - offset}, inner,
                                        offset + uses_.front().offset);
      // A table of static objects holds one type hundreds of times, so the small type is tried
      // first.
      const Reading narrow{least.type, least.offset + offset};
      if (!fits(narrow, uses_.front()) || !fits_all(reading)) continue;
      readings_.push_back(narrow);
      // Bytes that merely follow a member in the middle are as likely to be a header's payload.
      const bool is_shown = least.offset == 0 || reaches_before || embedding.member->is_base;
      is_in_doubt_ |= !is_shown || (may_be_array && !is_base(*embedding.member));
    }
  }

  std::optional<Term> conclude(const Log& log) {
    // Where the alternatives of a union compete, the pointer's other uses may tell them apart.
    if (own_readings_.size() + readings_.size() > 1) {
      std::erase_if(own_readings_, [&](const Reading& reading) { return !fits_all(reading); });
    }
    readings_.insert(readings_.end(), own_readings_.begin(), own_readings_.end());
    std::set<std::pair<u64, i64>> seen;
    std::erase_if(readings_, [&](const Reading& reading) {
      return !seen.emplace(reading.type->fingerprint, reading.offset).second;
    });
    for (const Reading& reading : readings_) {
      log.debug(Topic::kTypeProfile, "  a cast to {} fits {} accesses", reading.type->name,
                uses_.size());
    }
    if (readings_.size() > 1) keep_instances_in_use();
    const auto is_shown = [&](const Reading& reading) { return has_the_bit_fields(reading); };
    if (std::ranges::any_of(readings_, is_shown)) std::erase_if(readings_, std::not_fn(is_shown));
    if (is_in_doubt_ || readings_.size() != 1) return std::nullopt;
    const Reading& reading = readings_.front();
    if (reading.type->kind == Type::Kind::kUnion) return std::nullopt;
    return Term::pointer_to(*reading.type) + Term::number(reading.offset);
  }

 private:
  // C has no base classes, but its programmers name the member that stands for one.
  static bool is_base(const types::Member& member) {
    const std::string_view name = member.name;
    return member.is_base || name.ends_with("base") || name == "super" || name == "parent";
  }

  std::vector<Embedding> embeddings_of(const Type& inner) const {
    std::vector<Dwarf_CU*> units;
    std::vector<Embedding> all;
    for (const types::Scope& scope : analysis_.function().scopes) {
      if (!scope.contains(address_)) continue;
      if (std::count(units.begin(), units.end(), scope.source_unit) != 0) continue;
      units.push_back(scope.source_unit);
      const auto& found = program_.variables().embeddings_of(inner, scope.source_unit);
      all.insert(all.end(), found.begin(), found.end());
    }
    return all;
  }

  // p[1].x and p[-1].x compile to the same code as these casts do. The link of a list or tree is
  // not used in that way, unless the function indexes them.
  bool may_be_in_array(const Type& inner, i64 offset) const {
    const bool fits_neighbours = std::all_of(uses_.begin(), uses_.end(), [&](const Use& use) {
      const Hit hit =
          program_.layouts().behind_pointer({&inner, offset + use.offset, 0, true}, use.usage);
      return hit && is_usual(hit, use.usage) &&
             use.usage.width <= hit.part->type().without_array().size;
    });
    if (!fits_neighbours) return false;
    const auto is_link = [&](const types::Member& member) {
      return member.type->without_array().kind == Type::Kind::kPointer &&
             same_type(program_.variables().target_of(member.type->without_array()), inner);
    };
    return std::none_of(inner.members.begin(), inner.members.end(), is_link) ||
           analysis_.indexes(inner);
  }

  bool fits(const Reading& reading, const Use& use) const {
    const Hit hit = program_.layouts().behind_pointer(
        {reading.type, reading.offset + use.offset, 0}, use.usage);
    return hit ? is_usual(hit, use.usage) : hit.why == Why::kAmbiguous;
  }

  bool fits_all(const Reading& reading) const {
    return std::all_of(uses_.begin(), uses_.end(),
                       [&](const Use& use) { return fits(reading, use); });
  }

  // Plain numbers and text are masked too. But chance does not explain two masks that each cut out
  // exactly one of the type's bit-fields, or one that cuts several bits from the middle of a byte.
  bool has_the_bit_fields(const Reading& reading) const {
    std::set<const Part*> fields;
    for (const Use& use : uses_) {
      for (const u64 mask : use.masks) {
        const Hit hit =
            program_.layouts().behind_pointer({reading.type, reading.offset + use.offset, 0},
                                              {.width = use.usage.width, .bits = mask});
        const types::Member* member = hit ? hit.part->member() : nullptr;
        if (member == nullptr || mask == 0 ||
            static_cast<int>(member->bit_size) != std::popcount(mask))
          continue;
        if (member->bit_size > 1 && (mask & 0x8181'8181'8181'8181) == 0) return true;
        fields.insert(hit.part);
      }
    }
    return fields.size() > 1;
  }

  // The nodes of all maps derive from one base. A function that handles those of map<K, V> has
  // variables whose types mention the same template argument.
  void keep_instances_in_use() {
    std::erase_if(readings_, [&](const Reading& reading) {
      const std::string_view argument = first_template_argument(reading.type->name);
      return !argument.empty() && !mentions(argument);
    });
  }

  bool mentions(std::string_view type_name) const {
    for (const types::Scope& scope : analysis_.function().scopes) {
      for (const types::Variable& variable : scope.variables) {
        if (variable.type->name.find(type_name) != std::string::npos) return true;
      }
    }
    return false;
  }

  const Analysis& analysis_;
  Program& program_;
  ElfAddress address_;
  std::vector<Use> uses_;
  std::vector<Reading> own_readings_;  // of a union's pointers as they are declared
  std::vector<Reading> readings_;
  bool is_in_doubt_ = false;
};

}  // namespace

std::optional<Term> infer_cast(const Analysis& analysis, u32 instruction, const Term& pointer,
                               const Log& log) {
  const disasm::Memory& memory = *analysis.graph().instructions()[instruction].memory;
  if (!pointer.is_exact() || memory.index != disasm::kNoRegister) return std::nullopt;
  CastFinder finder(analysis, instruction);
  if (pointer.is(Term::Base::kOneOf)) {
    finder.try_union(*pointer.type, pointer.offset);
  } else if (pointer.is(Term::Base::kObject) && pointer.type->has_members()) {
    finder.try_containers(*pointer.type, pointer.offset);
  }
  return finder.conclude(log);
}

}  // namespace perfpipe::typeflow
