#pragma once

#include <optional>
#include <span>
#include <vector>

#include "code/disasm/instruction.h"
#include "code/elf/loaded_image.h"

namespace perfpipe::disasm {

// Only x86-64 is decoded.
bool can_decode(const elf::File& file);

// The canonical frame address is the sum of a register and an offset.
struct CfaRule {
  Register reg;
  i64 offset;

  bool operator==(const CfaRule&) const = default;
};

// The flow graph asks this for what instructions do not tell, and only debug info or CFI can.
class FlowHints {
 public:
  virtual ~FlowHints() = default;
  virtual bool may_return(const Instruction& call) = 0;
  virtual std::optional<CfaRule> cfa_rule_at(ElfAddress address) = 0;
};

struct Block {
  u32 first = 0;  // instructions, by their index
  u32 end = 0;
  std::vector<u32> successors;
  std::vector<u32> predecessors;
  // Control may come from somewhere unseen: a caller, the unwinder, a jump that was not followed.
  bool has_unknown_entry = false;
};

// The control flow graph of a function may hold an edge that is never taken, which only makes an
// analysis less exact. A block that may lack an edge is marked `has_unknown_entry`.
class FlowGraph {
 public:
  // The function is entered at the start of its first range.
  FlowGraph(const elf::LoadedImage& image, const std::vector<elf::CodeRange>& ranges,
            FlowHints& hints);

  const std::vector<Instruction>& instructions() const { return instructions_; }  // by address
  const std::vector<Block>& blocks() const { return blocks_; }
  u32 block_of(u32 instruction) const { return block_of_[instruction]; }
  std::span<const Instruction> instructions_of(const Block& block) const {
    return std::span(instructions_).subspan(block.first, block.end - block.first);
  }

  // The index is that of the first instruction at or after the address.
  u32 index_from(ElfAddress address) const;
  std::optional<u32> index_at(ElfAddress address) const;
  // This finds the instruction that ran just before, if only one can have.
  std::optional<u32> sole_predecessor(u32 instruction) const;
  // This finds the instruction that ran just before, supposing that it did not jump.
  std::optional<u32> fell_through_from(u32 instruction) const;

  // This holds if every way to `block` leads through `header`.
  bool dominates(u32 header, u32 block) const;

  // Each block comes after its predecessors, except in loops.
  std::vector<u32> reverse_postorder() const;

 private:
  struct Exits {
    std::vector<u32> jumps;
    bool falls_through = false;
  };

  bool decode_all(const elf::LoadedImage& image, std::vector<elf::CodeRange> ranges);
  bool find_exits(const elf::LoadedImage& image, FlowHints& hints);
  void form_blocks(std::optional<u32> entry, bool is_any_an_entry);

  std::vector<Instruction> instructions_;
  std::vector<Exits> exits_;
  std::vector<Block> blocks_;
  std::vector<u32> block_of_;
};

}  // namespace perfpipe::disasm
