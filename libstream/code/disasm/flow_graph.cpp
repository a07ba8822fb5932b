#include "code/disasm/flow_graph.h"

#include <elf.h>

#include <algorithm>

#include "code/disasm/jump_tables.h"

namespace perfpipe::disasm {

bool can_decode(const elf::File& file) {
  return file.machine() == EM_X86_64 && file.word_size() == sizeof(u64);
}

FlowGraph::FlowGraph(const elf::LoadedImage& image, const std::vector<elf::CodeRange>& ranges,
                     FlowHints& hints) {
  const bool is_whole = decode_all(image, ranges);
  const bool knows_all_jumps = find_exits(image, hints);
  form_blocks(index_at(ranges.front().begin), !is_whole || !knows_all_jumps);
}

bool FlowGraph::decode_all(const elf::LoadedImage& image, std::vector<elf::CodeRange> ranges) {
  std::sort(ranges.begin(), ranges.end(), [](auto a, auto b) { return a.begin < b.begin; });
  bool is_whole = true;
  ElfAddress address{};
  for (const elf::CodeRange& range : ranges) {
    for (address = std::max(address, range.begin); address < range.end;) {
      const auto instruction = decode(image.bytes_at(address), address);
      if (!instruction) {
        is_whole = false;
        break;
      }
      address = instructions_.emplace_back(*instruction).end();
    }
  }
  return is_whole;
}

// The result is false if an indirect jump may lead to any instruction.
bool FlowGraph::find_exits(const elf::LoadedImage& image, FlowHints& hints) {
  const JumpTables tables(image, hints, *this);
  bool knows_all = true;
  exits_.resize(instructions_.size());
  for (u32 index = 0; index < instructions_.size(); ++index) {
    const Instruction& instruction = instructions_[index];
    const Operation operation = instruction.operation;
    Exits& exits = exits_[index];
    const bool ends_path = operation == Operation::kJump || operation == Operation::kReturn ||
                           operation == Operation::kTrap ||
                           (operation == Operation::kCall && !hints.may_return(instruction));
    exits.falls_through = !ends_path && index + 1 < instructions_.size() &&
                          instructions_[index + 1].address == instruction.end();

    if (operation != Operation::kJump && operation != Operation::kBranch) continue;
    if (instruction.target) {
      if (const auto target = index_at(*instruction.target)) exits.jumps.push_back(*target);
    } else if (auto targets = tables.targets_of(index)) {
      exits.jumps = std::move(*targets);
    } else {
      knows_all = false;
    }
  }
  return knows_all;
}

void FlowGraph::form_blocks(std::optional<u32> entry, bool is_any_an_entry) {
  std::vector<bool> is_target(instructions_.size(), is_any_an_entry);
  if (entry) is_target[*entry] = true;
  for (const Exits& exits : exits_) {
    for (const u32 target : exits.jumps) is_target[target] = true;
  }

  for (u32 index = 0; index < instructions_.size(); ++index) {
    const bool is_fallen_into = index > 0 && exits_[index - 1].falls_through;
    // Padding never runs, so it is no way into what follows it.
    if (!is_fallen_into && !is_target[index] &&
        instructions_[index].operation == Operation::kNothing) {
      exits_[index].falls_through = false;
    }
    if (!is_fallen_into || is_target[index] || !exits_[index - 1].jumps.empty()) {
      blocks_.emplace_back().first = index;
    }
    blocks_.back().end = index + 1;
    block_of_.push_back(blocks_.size() - 1);
  }

  for (u32 number = 0; number < blocks_.size(); ++number) {
    Block& block = blocks_[number];
    const Exits& exits = exits_[block.end - 1];
    if (exits.falls_through) block.successors.push_back(number + 1);
    for (const u32 target : exits.jumps) block.successors.push_back(block_of_[target]);
    for (const u32 next : block.successors) blocks_[next].predecessors.push_back(number);
  }
  for (Block& block : blocks_) {
    block.has_unknown_entry = is_any_an_entry || block.predecessors.empty() || block.first == entry;
  }
}

u32 FlowGraph::index_from(ElfAddress address) const {
  const auto is_before = [address](const Instruction& one) { return one.address < address; };
  return std::partition_point(instructions_.begin(), instructions_.end(), is_before) -
         instructions_.begin();
}

std::optional<u32> FlowGraph::index_at(ElfAddress address) const {
  const u32 index = index_from(address);
  if (index == instructions_.size() || instructions_[index].address != address) return std::nullopt;
  return index;
}

std::optional<u32> FlowGraph::sole_predecessor(u32 instruction) const {
  const Block& block = blocks_[block_of_[instruction]];
  if (instruction != block.first) return instruction - 1;
  if (block.has_unknown_entry || block.predecessors.size() != 1) return std::nullopt;
  return blocks_[block.predecessors.front()].end - 1;
}

std::optional<u32> FlowGraph::fell_through_from(u32 instruction) const {
  if (instruction == 0 || !exits_[instruction - 1].falls_through) return std::nullopt;
  return instruction - 1;
}

bool FlowGraph::dominates(u32 header, u32 block) const {
  std::vector<bool> is_seen(blocks_.size());
  is_seen[header] = true;
  for (std::vector<u32> pending{block}; !pending.empty();) {
    const u32 number = pending.back();
    pending.pop_back();
    if (is_seen[number]) continue;
    is_seen[number] = true;
    const Block& reached = blocks_[number];
    if (reached.has_unknown_entry) return false;
    pending.insert(pending.end(), reached.predecessors.begin(), reached.predecessors.end());
  }
  return true;
}

std::vector<u32> FlowGraph::reverse_postorder() const {
  std::vector<u32> order;
  std::vector<bool> is_seen(blocks_.size());
  std::vector<std::pair<u32, size_t>> path;  // a block, and how many successors have been tried
  for (u32 root = 0; root < blocks_.size(); ++root) {
    if (!blocks_[root].has_unknown_entry || is_seen[root]) continue;
    is_seen[root] = true;
    path.emplace_back(root, 0);
    while (!path.empty()) {
      const Block& block = blocks_[path.back().first];
      if (path.back().second == block.successors.size()) {
        order.push_back(path.back().first);
        path.pop_back();
      } else if (const u32 next = block.successors[path.back().second++]; !is_seen[next]) {
        is_seen[next] = true;
        path.emplace_back(next, 0);
      }
    }
  }
  std::reverse(order.begin(), order.end());
  return order;
}

}  // namespace perfpipe::disasm
