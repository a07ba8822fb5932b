#include "code/typeflow/declarations.h"

namespace perfpipe::typeflow {
namespace {

using Where = types::Location::Kind;

// A variable's location implies what its base register holds.
Term implied_pointer(Program& program, const types::Variable& variable,
                     const types::Location& location) {
  const Type& type = *variable.type;
  const auto piece = static_cast<i64>(location.piece_offset);
  // A scalar is also said to lie wherever an equal value does, which tells nothing of the place.
  if (location.kind == Where::kMemory && location.piece_size == 0 &&
      (type.has_members() || type.kind == Type::Kind::kArray)) {
    Term address = Term::pointer_to(type);
    address.name = variable.name;
    return address - Term::number(location.offset);
  }
  const u64 size = location.piece_size != 0 ? location.piece_size : type.size;
  if (location.kind != Where::kValue || size != sizeof(u64)) return {};
  const Hit hit = program.layouts().in_variable({&type, piece, 0}, {.width = sizeof(u64)});
  return program.value_at(hit, variable.name) - Term::number(location.offset);
}

std::pair<u32, u32> instructions_in(const elf::CodeRange& range, const disasm::FlowGraph& graph,
                                    ElfAddress entry) {
  if (range.begin != range.end) return {graph.index_from(range.begin), graph.index_from(range.end)};
  // An empty range at the start of a block may hold for just one of the ways into it.
  const auto index = graph.index_at(range.begin);
  if (!index || (graph.blocks()[graph.block_of(*index)].first == *index && range.begin != entry)) {
    return {0, 0};
  }
  return {*index, *index + 1};
}

}  // namespace

Declarations::Declarations(Program& program, const types::FunctionScopes& function,
                           const disasm::FlowGraph& graph)
    : pointers_at_(graph.instructions().size()) {
  for (const types::Scope& scope : function.scopes) {
    for (const types::Variable& variable : scope.variables) {
      for (const types::Location& location : variable.locations) {
        if (location.kind != Where::kValue) in_memory_.push_back({&variable, &location});
        if (location.base >= disasm::kRegisterCount || location.base == disasm::kRsp ||
            location.base == function.frame_base) {
          continue;
        }
        const Term term = implied_pointer(program, variable, location);
        if (!term.is(Term::Base::kObject)) continue;
        pointers_.push_back({variable.name, location.base, term});
        const auto [first, end] = instructions_in(location.range, graph, function.entry());
        for (u32 index = first; index < end; ++index)
          pointers_at_[index].push_back(&pointers_.back());
      }
    }
  }
}

std::vector<StackVariable> Declarations::stack_at(ElfAddress address, const State& state) const {
  std::vector<StackVariable> variables;
  for (const auto& [variable, location] : in_memory_) {
    if (!location->range.contains(address)) continue;
    Term base;
    if (location->base == types::kCfaRegister) base = Term::stack(0);
    if (location->base < disasm::kRegisterCount) base = state[location->base];
    if (!base.is(Term::Base::kStack) || !base.is_exact()) continue;

    const bool is_indirect = location->kind == Where::kIndirect;
    const u64 size = location->piece_size != 0 ? location->piece_size : variable->type->size;
    variables.push_back({variable->name, variable->type, is_indirect,
                         base + Term::number(location->offset), is_indirect ? sizeof(u64) : size,
                         location->piece_offset});
  }
  return variables;
}

}  // namespace perfpipe::typeflow
