#include "views/annotate/lister.h"

#include <algorithm>
#include <set>

#include "code/disasm/flow_graph.h"

namespace perfpipe::annotate {
namespace {

// The result is empty if the code is missing, or is not of a kind that can be decoded.
Bytes code_of(const Routine& routine, u64 offset) {
  if (routine.binary == nullptr) {
    return Bytes(routine.generated_code)
        .substr(std::min<u64>(offset, routine.generated_code.size()));
  }
  const elf::File& file = routine.binary->file();
  return disasm::can_decode(file) ? file.bytes_at(ElfAddress{routine.start + offset}) : Bytes();
}

std::string why_no_code(const Routine& routine) {
  if (routine.binary == nullptr) return routine.why;
  if (!disasm::can_decode(routine.binary->file())) return std::string(kOnlyX86);
  return "only the debug file was found, which holds no code";
}

// What follows a call runs after the callee's return, and padding does not run at all.
bool falls_through(const disasm::Instruction& instruction) {
  return instruction.operation < disasm::Operation::kCall ||
         instruction.operation == disasm::Operation::kBranch;
}

Instruction* instruction_over(std::vector<Instruction>& instructions, u64 address) {
  const auto after = std::ranges::upper_bound(instructions, address, {}, &Instruction::address);
  if (after == instructions.begin()) return nullptr;
  Instruction& found = *std::prev(after);
  return address - found.address < found.size ? &found : nullptr;
}

void label_jump_targets(std::vector<Instruction>& instructions) {
  const auto target_of = [&](const Instruction& jump) {
    Instruction* target =
        jump.is_jump_or_call ? instruction_over(instructions, *jump.target) : nullptr;
    // A jump or call to the entry is better known by the routine's name.
    const bool is_entry = target == &instructions.front() && !jump.target_name.empty();
    return target != nullptr && target->address == jump.target && !is_entry ? target : nullptr;
  };
  for (const Instruction& jump : instructions) {
    if (Instruction* target = target_of(jump)) target->label = 1;
  }
  u32 count = 0;
  for (Instruction& instruction : instructions) {
    if (instruction.label != 0) instruction.label = ++count;
  }
  for (Instruction& jump : instructions) {
    if (const Instruction* target = target_of(jump)) jump.target_name = label_text(target->label);
  }
}

void note_missing_sources(Listing& listing) {
  std::map<std::string_view, std::vector<const SourceFile*>> by_reason;
  for (const Line& line : listing.lines) {
    if (line.file == nullptr || line.file->why.empty() || line.shares.total.is_zero()) continue;
    std::vector<const SourceFile*>& files = by_reason[line.file->why];
    if (std::ranges::count(files, line.file) == 0) files.push_back(line.file);
  }
  for (const auto& [why, files] : by_reason) {
    listing.notes.push_back(fmt::format("{} is not shown: {}", files.front()->path, why));
    if (files.size() > 1)
      listing.notes.back() += fmt::format(" (the same goes for {} more)", files.size() - 1);
  }
}

}  // namespace

Listing Lister::list(const Routine& routine, const std::vector<Visit>& visits) {
  Listing listing;
  listing.routine = &routine;
  add_instructions(listing, visits);
  label_jump_targets(listing.instructions);
  add_lines(listing);
  for (const Visit& visit : visits) {
    Instruction& instruction =
        *instruction_over(listing.instructions, routine.start + places_[visit.place].offset);
    instruction.shares.add(stacks_, visit.row, visit.is_innermost);
    for (u32 line = instruction.line; line != 0; line = listing.lines[line].parent) {
      listing.lines[line].shares.add(stacks_, visit.row, visit.is_innermost);
    }
    listing.shares.add(stacks_, visit.row, visit.is_innermost);
  }
  if (!listing.has_code()) listing.notes.push_back("No instructions: " + why_no_code(routine));
  if (listing.file == nullptr && routine.binary != nullptr) {
    listing.notes.emplace_back("No lines: build with -g, or install the debug info");
  }
  note_missing_sources(listing);
  return listing;
}

// Every visit gets an instruction, even one that lies outside the code that is known.
void Lister::add_instructions(Listing& listing, const std::vector<Visit>& visits) {
  const Routine& routine = *listing.routine;
  std::map<u64, bool> visited;  // true where an instruction is known to start
  for (const Visit& visit : visits)
    visited[places_[visit.place].offset] |= !places_[visit.place].is_caller;
  std::set<u64> starts;
  for (const auto& [offset, is_start] : visited) {
    if (is_start) starts.insert(offset);
  }

  const u64 end = std::min<u64>(routine.size, code_of(routine, 0).size());
  for (u64 offset = 0;;) {
    if (offset >= end) {
      const auto next = visited.lower_bound(offset);
      if (next == visited.end()) break;
      offset = next->first;
    }
    Bytes code = offset < end || starts.contains(offset) ? code_of(routine, offset) : Bytes();
    // Data within code can put decoding out of step, and a sample puts it right again.
    if (const auto next = starts.upper_bound(offset); next != starts.end()) {
      code = code.substr(0, *next - offset);
    }
    const u64 address = routine.start + offset;
    if (const auto decoded = disasm::decode(code, ElfAddress{address})) {
      listing.instructions.push_back(read(routine, code, *decoded));
    } else {
      listing.instructions.push_back(
          {.address = address, .text = std::string(code.empty() ? "" : disasm::kUndecodable)});
    }
    if (__builtin_add_overflow(offset, listing.instructions.back().size, &offset)) break;
  }
}

Instruction Lister::read(const Routine& routine, Bytes code, const disasm::Instruction& decoded) {
  using Origin = disasm::Memory::Origin;
  Instruction instruction{.address = static_cast<u64>(decoded.address),
                          .size = decoded.length,
                          .text = disasm::disassemble(code, decoded.address, syntax_),
                          .is_jump_or_call = decoded.target.has_value(),
                          .falls_through = falls_through(decoded)};
  const std::optional<disasm::Memory>& memory = decoded.memory;
  if (decoded.target) instruction.target = static_cast<u64>(*decoded.target);
  if (memory && memory->origin == Origin::kImage) instruction.target = memory->displacement;
  if (routine.binary == nullptr) return instruction;

  const AddressNames& names = names_.try_emplace(routine.binary, *routine.binary).first->second;
  if (instruction.target) {
    const ElfAddress target{*instruction.target};
    instruction.target_name = decoded.target ? names.of_code(target) : names.of_data(target);
  } else {
    // In a file that is loaded at a fixed place, a constant may be an address.
    i64 constant = decoded.operation == disasm::Operation::kMove ? decoded.operands[1].constant : 0;
    if (memory && memory->origin == Origin::kZero && names.is_address(memory->displacement)) {
      constant = memory->displacement;
    }
    if (names.is_address(constant))
      instruction.target_name = names.of_data(ElfAddress{static_cast<u64>(constant)});
    if (!instruction.target_name.empty()) instruction.target = constant;
  }
  if (members_ != nullptr && decoded.touches_memory()) {
    instruction.member = members_->touched_by(*routine.binary, decoded.address);
  }
  return instruction;
}

void Lister::add_lines(Listing& listing) {
  objects::Binary* binary = listing.routine->binary;
  if (binary == nullptr) return;
  std::vector<Line>& lines = listing.lines;
  std::map<std::string_view, const SourceFile*> files;
  std::map<std::tuple<u32, std::string_view, const SourceFile*, u32>, u32> numbers;
  for (u32 index = 0; index < listing.instructions.size(); ++index) {
    const ElfAddress address{listing.instructions[index].address};
    u32& at = listing.instructions[index].line;
    const auto descend = [&](const objects::Function& frame, std::string_view inlined) {
      const SourceFile*& file = files[frame.line == 0 ? "" : frame.file];
      if (file == nullptr && frame.line != 0) file = &sources_.find(*binary, address, frame.file);
      if (at == 0 && listing.file == nullptr) listing.file = file;
      const auto [known, is_new] =
          numbers.try_emplace({at, inlined, file, frame.line}, lines.size());
      if (is_new) {
        lines[at].children.push_back(known->second);
        lines.push_back({at, lines[at].depth + 1, inlined, file, frame.line, {}, {}, index});
      }
      at = known->second;
    };
    const objects::Description code = binary->describe(address, {.lines = true});
    descend(code.physical, "");
    for (auto frame = code.inlined.rbegin(); frame != code.inlined.rend(); ++frame) {
      descend(*frame, frame->name);
    }
    lines[at].instructions.push_back(index);
  }
  std::ranges::sort(lines.front().children, {}, [&](u32 child) {
    const Line& line = lines[child];
    return std::tuple(line.file == nullptr, line.file != listing.file,
                      line.file != nullptr ? std::string_view(line.file->path) : "", line.number);
  });
}

}  // namespace perfpipe::annotate
