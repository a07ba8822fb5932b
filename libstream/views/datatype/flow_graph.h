#pragma once

#include <optional>
#include <span>
#include <vector>

#include "views/datatype/program.h"

namespace perfpipe::datatype {

struct Block {
  u32 first = 0;  // instructions, by their index
  u32 end = 0;
  std::vector<u32> successors;
  std::vector<u32> predecessors;
  // Control may come from somewhere unseen: a caller, the unwinder, a jump that was not followed.
  bool is_open = false;
};

// A function's instructions and the ways from one to another. It may hold an edge that is never
// taken, which only costs knowledge; a block that may lack one is marked open.
class FlowGraph {
 public:
  FlowGraph(Program& program, const types::FunctionScopes& function);

  const std::vector<disasm::Instruction>& instructions() const {
    return instructions_;
  }  // by address
  const std::vector<Block>& blocks() const { return blocks_; }
  u32 block_of(u32 instruction) const { return block_of_[instruction]; }
  std::span<const disasm::Instruction> instructions_of(const Block& block) const {
    return std::span(instructions_).subspan(block.first, block.end - block.first);
  }

  // Of the first instruction at or after the address.
  u32 index_from(ElfAddress address) const;
  std::optional<u32> index_at(ElfAddress address) const;
  // The instruction that ran just before, if only one can have.
  std::optional<u32> sole_predecessor(u32 instruction) const;
  // The instruction that ran just before, if it did not jump.
  std::optional<u32> fell_through_from(u32 instruction) const;

  // Block numbers, each after its predecessors except in loops.
  std::vector<u32> forward_order() const;

 private:
  struct Exits {
    std::vector<u32> jumps;
    bool falls_through = false;
  };

  bool decode_all(Program& program, const types::FunctionScopes& function);
  bool find_exits(Program& program);
  void form_blocks(std::optional<u32> entry, bool is_all_open);

  std::vector<disasm::Instruction> instructions_;
  std::vector<Exits> exits_;
  std::vector<Block> blocks_;
  std::vector<u32> block_of_;
};

}  // namespace perfpipe::datatype
