#include "code/typeflow/program.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace perfpipe::typeflow {
namespace {

// Compilers call these without declaring them.
constexpr std::array<std::string_view, 4> kNeverReturn{"__stack_chk_fail", "_Unwind_Resume",
                                                       "__cxa_throw", "__cxa_rethrow"};

// A class comes back in registers only if copying it is trivial, which GCC's DWARF does not say.
// It holds for the standard library's iterators, alone or paired with a bool.
bool is_iterator_in_register(const Type& type) {
  std::string_view name = type.name;
  take_until(name, ' ');
  if (name.starts_with("std::pair<") && name.ends_with("bool>")) {
    return std::ranges::any_of(type.members, [](const types::Member& member) {
      return member.offset == 0 && is_iterator_in_register(*member.type);
    });
  }
  return type.size == sizeof(u64) &&
         (name.starts_with("std::") || name.starts_with("__gnu_cxx::")) &&
         take_until(name, '<').ends_with("iterator");
}

}  // namespace

Program::Program(elf::File& file, elf::File& debug_file)
    : image_(file),
      variables_(debug_file, image_),
      cfi_(file, [&debug_file] { return &debug_file; }) {}

std::optional<disasm::CfaRule> Program::cfa_rule_at(ElfAddress address) {
  const auto row = cfi_.row_at(address);
  if (!row || row->cfa_register >= disasm::kRegisterCount ||
      (row->unusual && !row->unusual->cfa.empty())) {
    return std::nullopt;
  }
  return disasm::CfaRule{row->cfa_register, row->cfa_offset};
}

types::Callee Program::callee_of(const disasm::Instruction& call) {
  if (!call.target) return callee_through(call);
  const auto [known, is_new] = callees_.try_emplace(static_cast<u64>(*call.target));
  if (!is_new) return known->second;
  if (const auto callee = variables_.callee_at(*call.target)) return known->second = *callee;

  // A stub of the procedure linkage table is a jump, perhaps after an endbr64.
  auto stub = disasm::decode(code_at(*call.target), *call.target);
  if (stub && stub->operation != disasm::Operation::kJump)
    stub = disasm::decode(code_at(stub->end()), stub->end());
  if (stub && stub->operation == disasm::Operation::kJump) known->second = callee_through(*stub);
  return known->second;
}

types::Callee Program::callee_through(const disasm::Instruction& jump) {
  if (!jump.memory || jump.memory->origin != disasm::Memory::Origin::kImage) return {};
  const std::string_view symbol =
      image_.symbol_in(ElfAddress{static_cast<u64>(jump.memory->displacement)});
  if (symbol.empty()) return {};
  if (std::count(kNeverReturn.begin(), kNeverReturn.end(), symbol) != 0) return {.returns = false};
  return variables_.callee_named(symbol).value_or(types::Callee{});
}

Term Program::constant(i64 value) const {
  return image_.is_address(value) ? Term::image(value) : Term::number(value);
}

Term Program::value_of(const Type* type) {
  if (type == nullptr || type->kind != Type::Kind::kPointer) return {};
  return Term::pointer_to(variables_.target_of(*type));
}

Term Program::returned_as(const Type* type) {
  if (type == nullptr || !is_iterator_in_register(*type)) return value_of(type);
  return value_at(layouts_.in_variable({type, 0, 0}, {.width = sizeof(u64)}), "");
}

Term Program::value_at(const Hit& hit, std::string_view holder) {
  if (hit.pointer == nullptr) return {};
  if (hit.pointer->kind == Type::Kind::kUnion) {
    return {.base = Term::Base::kOneOf, .type = hit.pointer, .stride = 0};
  }
  Term value = value_of(hit.pointer);
  if (!value.is(Term::Base::kObject)) return value;
  // The name of a vector says more than those of its insides.
  for (const Part* part = hit.part; part != nullptr; part = part->parent()) {
    if (part->type().is_sequence) {
      value.is_in_array = true;
      value.name = {};
    }
    if (value.name.empty() && part->member() != nullptr) value.name = part->member()->name;
  }
  if (value.name.empty()) value.name = holder;
  return value;
}

std::optional<std::pair<types::Global, Place>> Program::global_under(const Term& address) {
  if (!address.is(Term::Base::kImage)) return std::nullopt;
  const auto global = variables_.global_at(ElfAddress{static_cast<u64>(address.offset)});
  if (!global) return std::nullopt;
  const auto start = static_cast<i64>(global->address);
  // With an index, the constant part may stray from the variable whose address was taken.
  const bool strays = !address.is_exact() && address.anchor > 0 &&
                      static_cast<u64>(address.anchor - start) >= global->type->size;
  if (strays) return std::nullopt;
  return std::pair(*global, Place{global->type, address.offset - start, address.stride});
}

}  // namespace perfpipe::typeflow
