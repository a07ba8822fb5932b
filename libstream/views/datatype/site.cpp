#include "views/datatype/site.h"

#include "code/disasm/assembly.h"
#include "code/typeflow/casts.h"
#include "code/typeflow/interpreter.h"

namespace perfpipe::datatype {
namespace {

// A comparison and the branch after it run as one operation.
u32 with_fused_comparison(const disasm::FlowGraph& graph, u32 index) {
  if (graph.instructions()[index].operation != disasm::Operation::kBranch) return index;
  const auto previous = graph.sole_predecessor(index);
  if (!previous) return index;
  const disasm::Operation operation = graph.instructions()[*previous].operation;
  return operation == disasm::Operation::kCompare || operation == disasm::Operation::kTest
             ? *previous
             : index;
}

// The head of a loop is reached once from outside, and in every round from the loop's end. So that
// is where the time went, unless a way in has an access of its own to wait for.
std::optional<u32> end_of_loop(const disasm::FlowGraph& graph, u32 sampled) {
  const u32 head = graph.block_of(sampled);
  if (graph.blocks()[head].has_unknown_entry) return std::nullopt;
  std::optional<u32> end;
  for (const u32 predecessor : graph.blocks()[head].predecessors) {
    const u32 last = graph.blocks()[predecessor].end - 1;
    if (graph.dominates(head, predecessor)) {
      if (end) return std::nullopt;
      end = last;
      continue;
    }
    const disasm::Instruction& way_in = graph.instructions()[with_fused_comparison(graph, last)];
    if (way_in.touches_memory() || way_in.uses_stack()) return std::nullopt;
  }
  return end;
}

std::optional<u32> accessing_instruction(const disasm::FlowGraph& graph, u32 sampled,
                                         Timing timing) {
  if (timing == Timing::kFault) return sampled;
  if (timing == Timing::kPrecise) return with_fused_comparison(graph, sampled);
  // A direct jump touches no data, so it cannot have set off a watchpoint.
  const bool is_watched = timing == Timing::kWatchpoint;
  auto previous = is_watched ? graph.fell_through_from(sampled) : graph.sole_predecessor(sampled);
  if (!previous && !is_watched) previous = end_of_loop(graph, sampled);
  if (graph.instructions()[sampled].repeats) {
    if (previous && graph.instructions()[*previous].touches_memory()) return std::nullopt;
    return sampled;
  }
  return previous && !is_watched ? with_fused_comparison(graph, *previous) : previous;
}

bool is_explained(const Access& access, Program& program) {
  return std::any_of(access.pointers.begin(), access.pointers.end(), [&](const TypedPointer& one) {
    const Hit hit = program.layouts().behind_pointer(one.address.place(), access.usage);
    return hit.why != Why::kBadOffset && (!hit || hit.whole->type().has_members());
  });
}

Access analyse_access(const typeflow::Analysis& analysis, u32 index, const disasm::Memory& memory,
                      const typeflow::State& state, const Log& log) {
  const disasm::FlowGraph& graph = analysis.graph();
  const disasm::Instruction& instruction = graph.instructions()[index];
  Access access;
  access.memory = memory;
  access.usage = analysis.usage_of(index, memory);
  // How far a string instruction has come is not known.
  if (instruction.repeats) return access;
  access.address = address_of(memory, state, analysis.program());

  const auto add_pointer = [&](std::string_view variable, disasm::Register reg,
                               const Term& pointer) {
    const bool is_used = reg == memory.base || (reg == memory.index && memory.scale == 1);
    if (!is_used || !pointer.is(Term::Base::kObject)) return;
    typeflow::State assumed = state;
    assumed.set(reg, pointer);
    Term address = address_of(memory, assumed, analysis.program());
    if (!address.is(Term::Base::kObject)) return;
    if (!address.is_exact() && address.type->has_members() && !address.place().wraps()) {
      address.is_in_array |= analysis.indexes(*address.type);
    }
    access.pointers.push_back({variable, reg, pointer, address});
  };
  for (const disasm::Register reg : {memory.base, memory.index}) {
    if (reg != disasm::kNoRegister) add_pointer("", reg, state[reg]);
  }
  for (const typeflow::DeclaredPointer* pointer : analysis.declarations().pointers_at(index)) {
    const Term& tracked = state[pointer->reg];
    if (tracked.is_number() && tracked.is_exact()) continue;
    add_pointer(pointer->variable, pointer->reg, pointer->term);
  }
  if (memory.base != disasm::kNoRegister && !instruction.other_memory &&
      !is_explained(access, analysis.program())) {
    if (const auto cast = infer_cast(analysis, index, state[memory.base], log)) {
      add_pointer("(cast)", memory.base, *cast);
    }
  }
  return access;
}

void trace_scopes(const types::FunctionScopes& function, ElfAddress address, const Log& log) {
  log.say("  unit {}", function.unit);
  const u8 base = function.frame_base.value_or(disasm::kNoRegister);
  log.say("  frame base {}", base == types::kCfaRegister ? "cfa" : disasm::name_of(base));
  for (const types::Scope& scope : function.scopes) {
    if (!scope.contains(address)) continue;
    std::string names;
    for (const types::Variable& variable : scope.variables) {
      names +=
          fmt::format("{}{} {}", names.empty() ? "" : ", ", variable.type->name, variable.name);
    }
    const std::string_view kind = &scope == &function.body() ? "function " : "inlined ";
    log.say("  scope {}{}: {}", scope.name.empty() ? "block" : kind, scope.name,
            names.empty() ? "no variable has a location" : names);
  }
}

void trace_access(const Access& access, const Site& site, Program& program, const Log& log) {
  const disasm::Memory& memory = access.memory;
  const bool is_relative = memory.origin == disasm::Memory::Origin::kImage;
  log.say("  register {}, index {}, offset {:#x}, {} bytes: address is {}",
          is_relative ? "rip" : disasm::name_of(memory.base), disasm::name_of(memory.index),
          memory.displacement, memory.width, describe(access.address));
  for (const TypedPointer& typed : access.pointers) {
    log.say("  {}{}: {} = {}", typed.variable.empty() ? "tracked" : "variable ", typed.variable,
            disasm::name_of(typed.reg), describe(typed.value));
  }
  for (const typeflow::StackVariable& variable : site.stack_variables) {
    if (!variable.covers(access.address)) continue;
    log.say("  variable {}: {} at {}", variable.name, variable.type->name,
            describe(variable.start));
  }
  if (const auto global = program.global_under(access.address)) {
    log.say("  variable {}: global {}", global->first.name, global->first.type->name);
  }
}

}  // namespace

Site analyse_site(const typeflow::Analysis& analysis, ElfAddress ip, Timing timing,
                  const Log& log) {
  const disasm::FlowGraph& graph = analysis.graph();
  Site site;
  site.ip = ip;
  const auto sampled = graph.index_at(ip);
  const auto index = sampled ? accessing_instruction(graph, *sampled, timing) : std::nullopt;
  if (!index) {
    site.why = sampled ? Why::kAmbiguousPredecessor : Why::kUndecodable;
    // Whichever call or jump led to a function's entry, it touched no data but the stack.
    if (sampled && ip == analysis.function().entry()) site.why = Why::kStackOperation;
    return site;
  }
  const disasm::Instruction& instruction = site.instruction = graph.instructions()[*index];
  site.is_exact = is_exact(timing) && index == sampled;
  const bool is_traced = log.enabled(Topic::kTypeProfile);
  if (is_traced) {
    log.say(
        "  instruction {:#x}{}: {}", static_cast<u64>(instruction.address),
        index == sampled ? "" : " (stepped back)",
        disasm::disassemble(analysis.program().code_at(instruction.address), instruction.address));
  }
  // By the time that a call has returned, its operand is long past.
  const bool has_returned = instruction.operation == disasm::Operation::kCall && index != sampled;
  if (!instruction.touches_memory() || has_returned) {
    site.why = instruction.uses_stack() ? Why::kStackOperation : Why::kNoMemoryOperand;
    return site;
  }

  const typeflow::State state = analysis.state_before(*index);
  site.stack_variables = analysis.declarations().stack_at(instruction.address, state);
  std::erase_if(site.stack_variables,
                [](const typeflow::StackVariable& one) { return one.is_indirect; });
  site.stack_pointer = state[disasm::kRsp];
  site.frame_pointer = state[disasm::kRbp];
  if (is_traced) trace_scopes(analysis.function(), instruction.address, log);
  for (const auto& memory : {instruction.memory, instruction.other_memory}) {
    if (!memory) continue;
    site.accesses.push_back(analyse_access(analysis, *index, *memory, state, log));
    if (is_traced) trace_access(site.accesses.back(), site, analysis.program(), log);
  }
  return site;
}

}  // namespace perfpipe::datatype
