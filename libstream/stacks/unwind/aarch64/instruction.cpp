#include "stacks/unwind/aarch64/instruction.h"

namespace perfpipe::unwind::aarch64 {
namespace {

// The fields have the names that Arm's manual gives them.
struct Word {
  u32 bits;

  bool matches(u32 mask, u32 pattern) const { return (bits & mask) == pattern; }
  bool bit(int index) const { return (bits >> index & 1) != 0; }
  u32 field(int low, int count) const { return bits >> low & ((1U << count) - 1); }
  i64 signed_field(int low, int count) const {
    return static_cast<i32>(bits << (32 - low - count)) >> (32 - count);
  }
  // Where these are not the stack pointer, they go through `or_zero`.
  Register rd() const { return field(0, 5); }
  Register rn() const { return field(5, 5); }
  Register rt2() const { return field(10, 5); }
  Register rm() const { return field(16, 5); }
};

Register or_zero(Register reg) { return reg == kSp ? kZero : reg; }
u32 set_of(Register reg) { return reg == kZero ? 0 : 1U << reg; }
Instruction clobbering(Register reg) { return {.clobbered = set_of(reg)}; }
Instruction assigning(Instruction::Sum sum) { return {.sum = sum}; }

Instruction decode_with_immediate(Word word) {
  if (word.matches(0x1f800000, 0x11000000)) {  // add and sub
    const Register to = word.bit(29) ? or_zero(word.rd()) : word.rd();
    const i64 amount = i64{word.field(10, 12)} << (word.bit(22) ? 12 : 0);
    if (!word.bit(31)) return clobbering(to);
    return assigning({to, word.rn(), word.bit(30) ? -amount : amount});
  }
  // Compilers build the size of a large frame with movz, and a movk for its upper half.
  if (word.matches(0x5fc00000, 0x52800000)) {
    const Register to = or_zero(word.rd());
    const i64 part = i64{word.field(5, 16)} << (word.bit(21) ? 16 : 0);
    if (!word.bit(29)) return assigning({to, kZero, part});
    return word.bit(21) ? assigning({to, to, part}) : clobbering(to);
  }
  const bool is_logical = word.matches(0x1f800000, 0x12000000) && word.field(29, 2) != 3;
  return clobbering(is_logical ? word.rd() : or_zero(word.rd()));
}

Instruction decode_with_registers(Word word) {
  const int sign = word.bit(30) ? -1 : 1;
  if (word.matches(0xffe0ffe0, 0xaa0003e0)) {  // mov
    return assigning({or_zero(word.rd()), or_zero(word.rm())});
  }
  if (word.matches(0xbfe0fc00, 0x8b206000)) {  // add and sub, in the form that takes sp
    return assigning({word.rd(), word.rn(), 0, or_zero(word.rm()), sign});
  }
  if (word.matches(0x3fe00000, 0x0b200000)) return clobbering(word.rd());
  if (word.matches(0x1fe00000, 0x1a400000)) return {};  // ccmp
  return clobbering(or_zero(word.rd()));
}

Instruction decode_branch(Word word, u64 address) {
  constexpr u32 kClobberedByCalls = ((1U << kFirstCalleeSaved) - 1) | 1U << kLr;
  const auto target = [&](int low, int count) {
    return address + word.signed_field(low, count) * 4;
  };
  if (word.matches(0xfc000000, 0x94000000)) {
    return {.flow = Flow::kCall, .target = target(0, 26), .clobbered = kClobberedByCalls};
  }
  if (word.matches(0xfc000000, 0x14000000)) return {.flow = Flow::kJump, .target = target(0, 26)};
  if (word.matches(0xff000000, 0x54000000) || word.matches(0x7e000000, 0x34000000)) {
    return {.flow = Flow::kBranch, .target = target(5, 19)};
  }
  if (word.matches(0x7e000000, 0x36000000)) return {.flow = Flow::kBranch, .target = target(5, 14)};
  // Each of these three has forms that authenticate the address first.
  if (word.matches(0xfefff000, 0xd63f0000)) {
    return {.flow = Flow::kCall, .clobbered = kClobberedByCalls};
  }
  if (word.matches(0xfefff000, 0xd61f0000)) return {.flow = Flow::kJump, .through = word.rn()};
  if (word.matches(0xfffff000, 0xd65f0000)) {
    return {.flow = Flow::kReturn, .through = word.bit(11) ? kLr : word.rn()};
  }
  if (word.matches(0xffe0001f, 0xd4000001)) return clobbering(0);                   // svc
  if (word.matches(0xffe00000, 0xd5200000)) return clobbering(or_zero(word.rd()));  // mrs
  // Hints, among them those that sign the return address, leave it the same address.
  return word.matches(0xffc00000, 0xd5000000) ? Instruction() : Instruction{.flow = Flow::kTrap};
}

enum class Indexing : u8 { kOffset, kBefore, kAfter };

Indexing indexing_of(u32 mode) {
  return mode == 1 ? Indexing::kAfter : mode == 3 ? Indexing::kBefore : Indexing::kOffset;
}

Instruction access(Instruction::Transfer transfer, bool is_whole, Indexing indexing) {
  Instruction result;
  if (indexing != Indexing::kOffset) result.sum = {transfer.base, transfer.base, transfer.offset};
  if (indexing == Indexing::kAfter) transfer.offset = 0;
  if (is_whole) {
    result.transfer = transfer;
  } else if (transfer.is_load) {
    result.clobbered = set_of(transfer.registers[0]) | set_of(transfer.registers[1]);
  }
  return result;
}

Instruction decode_access(Word word) {
  const bool is_vector = word.bit(26);
  const Register first = is_vector ? kZero : or_zero(word.rd());
  const u32 size = word.field(30, 2);
  if (word.matches(0x38000000, 0x28000000)) {  // ldp and stp
    const i64 scale = is_vector ? 4 << size : size == 2 ? 8 : 4;
    const Register second = is_vector ? kZero : or_zero(word.rt2());
    return access({word.bit(22), {first, second}, word.rn(), word.signed_field(15, 7) * scale},
                  size == 2, indexing_of(word.field(23, 2)));
  }
  if (word.matches(0x38000000, 0x38000000)) {  // ldr and str
    const bool is_prefetch = size == 3 && word.field(22, 2) == 2;
    const bool is_load = word.field(22, 2) != 0 && !is_prefetch;
    const bool is_whole = size == 3 && !word.bit(23);
    if (word.bit(24)) {
      return access({is_load, {first, kZero}, word.rn(), i64{word.field(10, 12)} << size}, is_whole,
                    Indexing::kOffset);
    }
    if (!word.bit(21)) {
      return access({is_load, {first, kZero}, word.rn(), word.signed_field(12, 9)}, is_whole,
                    indexing_of(word.field(10, 2)));
    }
    const bool is_atomic = word.field(10, 2) != 2;
    return clobbering(is_load || is_atomic ? first : kZero);
  }
  if (word.matches(0xbe800000, 0x0c800000)) {  // vectors, after which the base moves on
    if (!word.matches(0x011f3000, 0x001f2000) || word.bit(14)) return clobbering(word.rn());
    const i64 vectors = word.bit(15) ? 2 : 4;  // HotSpot pushes registers with these two
    return assigning({word.rn(), word.rn(), vectors * (word.bit(30) ? 16 : 8)});
  }
  if (word.matches(0x3f000000, 0x08000000)) {  // exclusive and ordered accesses
    return {.clobbered = set_of(or_zero(word.rm())) |
                         (word.bit(22) ? set_of(first) | set_of(or_zero(word.rt2())) : 0)};
  }
  return clobbering(word.matches(0x3b000000, 0x18000000) || word.bit(22) ? first : kZero);
}

bool moves_from_vector(Word word) {
  const u32 opcode = word.field(16, 3);
  const bool converts =
      word.matches(0x5f20fc00, 0x1e200000) && opcode != 2 && opcode != 3 && opcode != 7;
  return converts || word.matches(0xbfe0ec00, 0x0e002c00);
}

}  // namespace

Instruction decode(u32 bits, u64 address) {
  const Word word{bits};
  if (word.matches(0x1c000000, 0x10000000)) return decode_with_immediate(word);
  if (word.matches(0x1c000000, 0x14000000)) return decode_branch(word, address);
  if (word.matches(0x0a000000, 0x08000000)) return decode_access(word);
  if (word.matches(0x0e000000, 0x0a000000)) return decode_with_registers(word);
  if (word.matches(0xffa0f000, 0x04205000)) return clobbering(word.rd());  // addvl
  if (word.matches(0x9e000000, 0x00000000)) return {.flow = Flow::kTrap};
  return clobbering(moves_from_vector(word) ? or_zero(word.rd()) : kZero);
}

// adr, or an adrp and the add that follows it.
std::vector<u64> Text::addresses_taken() const {
  std::vector<u64> taken;
  for (u64 at = address; holds(at); at += kInstructionSize) {
    const Word word{word_at(at)};
    if (!word.matches(0x1f000000, 0x10000000)) continue;
    const i64 distance = word.signed_field(5, 19) * 4 + word.field(29, 2);
    const auto sum = instruction_at(at + kInstructionSize).sum;
    if (!word.bit(31)) {
      taken.push_back(at + distance);
    } else if (sum && sum->from == word.rd() && sum->other == kZero) {
      taken.push_back((at & ~u64{0xfff}) + distance * 0x1000 + sum->constant);
    }
  }
  return taken;
}

}  // namespace perfpipe::unwind::aarch64
