#include "code/disasm/jump_tables.h"

#include <algorithm>

namespace perfpipe::disasm {
namespace {

bool is_indirect_jump(const Instruction& instruction) {
  return instruction.operation == Operation::kJump && !instruction.target;
}

std::optional<u64> address_in(const Instruction& instruction, const elf::LoadedImage& image) {
  const auto& memory = instruction.memory;
  if (memory &&
      (memory->origin == Memory::Origin::kImage || image.is_address(memory->displacement))) {
    return memory->displacement;
  }
  const Operand& source = instruction.operands[1];
  if (source.is_constant() && image.is_address(source.constant)) {
    return source.constant;
  }
  return std::nullopt;
}

void sort_unique(std::vector<u32>& labels) {
  std::sort(labels.begin(), labels.end());
  labels.erase(std::unique(labels.begin(), labels.end()), labels.end());
}

}  // namespace

JumpTables::JumpTables(const elf::LoadedImage& image, FlowHints& hints, const FlowGraph& graph)
    : image_(image), hints_(hints), graph_(graph) {
  const std::vector<Instruction>& code = graph.instructions();
  if (std::none_of(code.begin(), code.end(), is_indirect_jump)) return;
  for (const Instruction& instruction : code) {
    if (const auto address = address_in(instruction, image)) tables_.try_emplace(*address);
  }
  for (auto table = tables_.begin(); table != tables_.end(); ++table) {
    const auto next = std::next(table);
    auto& [address, labels] = *table;
    if (const auto label = graph.index_at(ElfAddress{address})) {
      all_labels_.push_back(*label);
      continue;
    }
    labels = read_table(address, next == tables_.end() ? ~u64{0} : next->first);
    all_labels_.insert(all_labels_.end(), labels.begin(), labels.end());
  }
  sort_unique(all_labels_);
}

std::vector<u32> JumpTables::read_table(u64 start, u64 limit) const {
  std::vector<u32> labels;
  const auto add = [&](std::optional<ElfAddress> target) {
    if (!target) return false;
    const auto label = graph_.index_at(*target);
    if (label) labels.push_back(*label);
    // A case that cannot happen may point just past the code.
    const u32 after = graph_.index_from(*target);
    return label || (after > 0 && graph_.instructions()[after - 1].end() == *target);
  };
  // Entries are addresses, or in position-independent code distances from the table.
  for (u64 slot = start; slot < limit; slot += sizeof(u64)) {
    if (!add(image_.initial_pointer(ElfAddress{slot}))) break;
  }
  Bytes entries = image_.bytes_at(ElfAddress{start}).substr(0, limit - start);
  for (; entries.size() >= sizeof(i32); entries.remove_prefix(sizeof(i32))) {
    if (!add(ElfAddress{start + load<i32>(entries.data())})) break;
  }
  sort_unique(labels);
  return labels;
}

// A switch names its table within a few instructions of its jump, unless a loop has hoisted that.
const std::vector<u32>* JumpTables::table_just_before(u32 jump) const {
  constexpr u32 kReach = 6;
  for (u32 back = 0; back <= std::min(jump, kReach); ++back) {
    const Instruction& instruction = graph_.instructions()[jump - back];
    if (back > 0 && instruction.operation >= Operation::kCall) break;
    const auto address = address_in(instruction, image_);
    if (address && !tables_.at(*address).empty()) return &tables_.at(*address);
  }
  return nullptr;
}

std::optional<std::vector<u32>> JumpTables::targets_of(u32 jump) const {
  if (const std::vector<u32>* table = table_just_before(jump)) return *table;
  const std::vector<Instruction>& code = graph_.instructions();
  // A tail call is possible only once the function has released its stack frame.
  const auto frame = hints_.cfa_rule_at(code[jump].address);
  const bool has_no_frame = frame == CfaRule{kRsp, 8};
  const bool is_after_epilogue =
      has_no_frame && jump > 0 && hints_.cfa_rule_at(code[jump - 1].address) != frame;
  if (is_after_epilogue) return std::vector<u32>{};
  if (has_no_frame || all_labels_.size() > 1) return all_labels_;
  return std::nullopt;
}

}  // namespace perfpipe::disasm
