#include "stacks/unwind/aarch64/aarch64.h"

#include <dwarf.h>

namespace perfpipe::unwind {
namespace {

using aarch64::Flow;
using aarch64::Instruction;
using aarch64::kInstructionSize;
using aarch64::Text;

constexpr u32 kSystemCall = 0xd4000001;  // svc #0

// mov x8, NUMBER or mov w8, NUMBER
bool chooses_system_call(u32 word, u32 number) {
  return (word & 0x7fffffff) == (0x52800008 | number << 5);
}

u32 first_word(Bytes code) { return Text{code, 0}.word_at(0); }
u32 last_word(Bytes before) {
  return before.size() < kInstructionSize ? 0
                                          : load<u32>(&before[before.size() - kInstructionSize]);
}

// `visit` gets the instructions since the last jump or return, the nearest first, until it says so.
template <class Visit>
bool any_before(Bytes before, Visit visit) {
  for (; before.size() >= kInstructionSize; before.remove_suffix(kInstructionSize)) {
    const Instruction instruction = aarch64::decode(last_word(before), 0);
    if (instruction.stops()) break;
    if (visit(instruction)) return true;
  }
  return false;
}

// The kernel leaves a siginfo_t and a ucontext_t at the stack pointer.
CfiRow row_of_signal_frame() {
  constexpr i64 kRegisters = 312;
  CfiRow row = aarch64::row_with_cfa(aarch64::kSp, 0);
  row.return_column = aarch64::kPc;
  row.is_signal_frame = true;
  for (aarch64::Register reg = aarch64::kPc; reg >= aarch64::kFirstCalleeSaved; --reg) {
    aarch64::add_saved(row, reg, kRegisters + reg * CfiRow::kWordSize);
  }
  return row;
}

}  // namespace

bool Aarch64::keeps_frame_pointer(const CfiRow& row) {
  return row.has_frame_record ||
         (row.cfa_register == kFramePointer && record_in(row) == -i64{row.cfa_offset});
}

bool Aarch64::follows_call(Bytes before) {
  return aarch64::decode(last_word(before), 0).flow == Flow::kCall;
}

std::optional<u64> Aarch64::call_target(Bytes before, u64 return_address) {
  const Instruction call = aarch64::decode(last_word(before), return_address - kInstructionSize);
  return call.flow == Flow::kCall ? call.target : std::nullopt;
}

std::vector<u64> Aarch64::calls_to(Bytes code, u64 address, u64 target) {
  std::vector<u64> calls;
  Text{code, address}.for_each_direct_call([&](u64 return_address, u64 callee) {
    if (callee == target) calls.push_back(return_address);
  });
  return calls;
}

std::vector<u64> Aarch64::addresses_taken(Bytes code, u64 address) {
  return Text{code, address}.addresses_taken();
}

// mov sp, REGISTER, where the register is not the frame pointer.
bool Aarch64::may_have_switched_stacks(Bytes before) {
  return any_before(before, [](const Instruction& instruction) {
    const auto& sum = instruction.sum;
    return sum && sum->to == kStackPointer && sum->from < kFramePointer;
  });
}

bool Aarch64::ends_thread(Bytes function) {
  constexpr u32 kExit = 93;
  const Text text{function, 0};
  bool has_chosen = false;
  for (u64 at = 0; text.holds(at); at += kInstructionSize) {
    if (has_chosen && text.word_at(at) == kSystemCall) return true;
    has_chosen |= chooses_system_call(text.word_at(at), kExit);
  }
  return false;
}

CfiRow Aarch64::frame_pointer_row() {
  CfiRow row = aarch64::row_with_cfa(kFramePointer, 16);
  aarch64::add_saved(row, kLinkRegister, -8);
  aarch64::add_saved(row, kFramePointer, -16);
  return row;
}

CfiRow Aarch64::by_frame_pointer(CfiRow row) {
  row.cfa_register = kFramePointer;
  row.cfa_offset = static_cast<i32>(-record_in(row).value_or(0));
  return row;
}

std::optional<CfiRow> Aarch64::signal_return_row(Bytes before, Bytes code) {
  constexpr u32 kSignalReturn = 139;
  const auto starts = [](u32 first, u32 second) {
    return chooses_system_call(first, kSignalReturn) && second == kSystemCall;
  };
  const Bytes earlier = before.substr(0, before.size() - std::min(before.size(), kInstructionSize));
  const bool is_inside = starts(first_word(code), Text{code, 0}.word_at(kInstructionSize)) ||
                         starts(last_word(before), first_word(code)) ||
                         starts(last_word(earlier), last_word(before));
  return is_inside ? std::optional(row_of_signal_frame()) : std::nullopt;
}

std::optional<CfiRow> Aarch64::planted_row(Bytes code) {
  if (auto row = signal_return_row({}, code)) return row;
  // makecontext's trampoline finds the next context in x19: mov x0, x19, and then cbz or cbnz x0.
  const u32 second = Text{code, 0}.word_at(kInstructionSize);
  if (first_word(code) != 0xaa1303e0 || (second & 0xfe00001f) != 0xb4000000) return std::nullopt;
  CfiRow outermost;
  outermost.is_outermost = true;
  return outermost;
}

// Go keeps the return address at the stack pointer, and the frame pointer in the word below that.
CfiRow Aarch64::go_row(u32 frame_size, Bytes before, Bytes code) {
  constexpr u32 kSavesFramePointer = 0xf81f83fd;  // stur x29, [sp, -8]
  constexpr u32 kSetsFramePointer = 0xd10023fd;   // sub x29, sp, 8
  CfiRow row = aarch64::row_with_cfa(kStackPointer, static_cast<i32>(frame_size));
  const bool is_unset =
      first_word(code) == kSavesFramePointer || first_word(code) == kSetsFramePointer;
  if (frame_size == 0 || is_unset) return row;

  // A leaf computes its caller's frame pointer, and any other function loads it.
  bool has_link = false;
  const bool is_restored = any_before(before, [&](const Instruction& instruction) {
    const auto& [sum, transfer] = std::tie(instruction.sum, instruction.transfer);
    const bool computes = sum && sum->to == kFramePointer && sum->constant > 0;
    const bool loads = transfer && transfer->is_load && transfer->base == kStackPointer &&
                       transfer->registers[0] == kFramePointer;
    has_link = computes || (loads && transfer->registers[1] == kLinkRegister);
    return computes || loads;
  });
  if (!has_link) aarch64::add_saved(row, kLinkRegister, -i64{frame_size});
  if (!is_restored) aarch64::add_saved(row, kFramePointer, -i64{frame_size} - 8);
  row.has_frame_record = !is_restored;
  return row;
}

// The signal handler has pushed the link register, and put the interrupted address in its place.
CfiRow Aarch64::go_injected_row(const CfiRow& row) {
  constexpr i32 kPushed = 16;
  CfiRow injected = aarch64::row_with_cfa(kStackPointer, row.cfa_offset + kPushed);
  injected.return_column = kProgramCounter;
  injected.is_signal_frame = true;
  injected.has_frame_record = row.has_frame_record;
  if (const auto slot = return_slot_in(row)) {
    aarch64::add_saved(injected, kProgramCounter, *slot - kPushed);
  } else {
    aarch64::add_computed(injected, kProgramCounter, {{DW_OP_bregx, kLinkRegister}});
  }
  aarch64::add_saved(injected, kLinkRegister, -kPushed);
  if (const auto slot = record_in(row))
    aarch64::add_saved(injected, kFramePointer, *slot - kPushed);
  return injected;
}

}  // namespace perfpipe::unwind
