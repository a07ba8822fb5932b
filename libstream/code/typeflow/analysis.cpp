#include "code/typeflow/analysis.h"

#include <set>

#include "code/disasm/assembly.h"
#include "code/disasm/used_bits.h"
#include "code/typeflow/interpreter.h"

namespace perfpipe::typeflow {
namespace {

// The text looks like ", rax = (struct node*)+0x0".
std::string changes(const State& before, const State& after) {
  std::string text;
  for (disasm::Register reg = 0; reg < disasm::kRegisterCount; ++reg) {
    const std::string now = describe(after[reg]);
    if (now != describe(before[reg])) text += fmt::format(", {} = {}", disasm::name_of(reg), now);
  }
  return text;
}

}  // namespace

Analysis::Analysis(Program& program, const types::FunctionScopes& function)
    : program_(program),
      function_(function),
      graph_(program.image(), function.body().ranges, program),
      declarations_(program, function, graph_),
      on_entry_(graph_.blocks().size()) {
  solve();
}

void Analysis::solve() {
  const std::vector<disasm::Block>& blocks = graph_.blocks();
  const std::vector<u32> order = graph_.reverse_postorder();
  std::vector<u32> rank(blocks.size());
  std::set<u32> pending;  // by rank
  for (u32 position = 0; position < order.size(); ++position) {
    rank[order[position]] = position;
    if (!blocks[order[position]].has_unknown_entry) continue;
    on_entry_[order[position]].emplace();
    pending.insert(position);
  }

  // A block's state only ever loses knowledge, and has little to lose, so this ends.
  while (!pending.empty()) {
    const u32 number = order[pending.extract(pending.begin()).value()];
    State state = state_entering(number);
    Interpreter interpreter(program_, declarations_, state);
    for (u32 index = blocks[number].first; index < blocks[number].end; ++index) {
      interpreter.apply_declarations(index, graph_.instructions()[index].address);
      interpreter.execute(graph_.instructions()[index]);
    }
    state.end_block();
    for (const u32 next : blocks[number].successors) {
      const bool is_first = !on_entry_[next];
      if (is_first) on_entry_[next] = state;
      if (is_first || on_entry_[next]->meet_with(state)) pending.insert(rank[next]);
    }
  }
}

State Analysis::state_entering(u32 block) const {
  State state = on_entry_[block].value_or(State());
  const ElfAddress address = graph_.instructions()[graph_.blocks()[block].first].address;
  if (address == function_.entry()) {
    state.set(disasm::kRsp, Term::stack(-8));
  } else if (const auto cfa = program_.cfa_rule_at(address)) {
    state.set(cfa->reg, Term::stack(-cfa->offset));
  }
  state.begin_block();
  return state;
}

State Analysis::state_before(u32 instruction) const {
  const u32 block = graph_.block_of(instruction);
  State state = state_entering(block);
  Interpreter interpreter(program_, declarations_, state);
  for (u32 index = graph_.blocks()[block].first;; ++index) {
    interpreter.apply_declarations(index, graph_.instructions()[index].address);
    if (index == instruction) return state;
    interpreter.execute(graph_.instructions()[index]);
  }
}

bool Analysis::indexes(const Type& type) const {
  if (!indexed_types_) indexed_types_ = find_indexed_types();
  return indexed_types_->contains(type.fingerprint);
}

HashSet<u64> Analysis::find_indexed_types() const {
  HashSet<u64> types;
  for (u32 number = 0; number < graph_.blocks().size(); ++number) {
    State state = state_entering(number);
    Interpreter interpreter(program_, declarations_, state);
    const disasm::Block& block = graph_.blocks()[number];
    for (u32 index = block.first; index < block.end; ++index) {
      const disasm::Instruction& instruction = graph_.instructions()[index];
      interpreter.apply_declarations(index, instruction.address);
      if (instruction.touches_memory()) {
        const Term address = address_of(*instruction.memory, state, program_);
        if (address.is(Term::Base::kObject) && address.place().wraps()) {
          types.insert(address.type->fingerprint);
        }
      }
      interpreter.execute(instruction);
    }
  }
  return types;
}

Usage Analysis::usage_of(u32 index, const disasm::Memory& memory) const {
  using disasm::Operation;
  const disasm::Instruction& instruction = graph_.instructions()[index];
  const disasm::Block& block = graph_.blocks()[graph_.block_of(index)];
  const Operation operation = instruction.operation;
  return {.width = memory.width,
          .bits = disasm::used_bits(graph_.instructions_of(block), index - block.first),
          .is_plain_store = operation == Operation::kMove && instruction.writes_memory,
          .is_float = memory.is_float,
          .is_arithmetic = operation == Operation::kAdd || operation == Operation::kSubtract ||
                           operation == Operation::kMultiply};
}

void Analysis::trace(const Log& log) const {
  log.say("tracking types through {}: {} instructions in {} basic blocks", function_.body().name,
          graph_.instructions().size(), graph_.blocks().size());
  for (u32 number = 0; number < graph_.blocks().size(); ++number) {
    const disasm::Block& block = graph_.blocks()[number];
    State state = state_entering(number);
    Interpreter interpreter(program_, declarations_, state);
    log.say("  block {}{}{}", number, block.has_unknown_entry ? ", entered from outside" : "",
            changes(State(), state));
    for (u32 index = block.first; index < block.end; ++index) {
      const disasm::Instruction& instruction = graph_.instructions()[index];
      State before = state;
      interpreter.apply_declarations(index, instruction.address);
      if (const std::string text = changes(before, state); !text.empty()) {
        log.say("    from DWARF{}", text);
      }
      before = state;
      interpreter.execute(instruction);
      log.say("    {:#x}: {}{}", static_cast<u64>(instruction.address),
              disasm::disassemble(program_.code_at(instruction.address), instruction.address),
              changes(before, state));
    }
  }
}

}  // namespace perfpipe::typeflow
