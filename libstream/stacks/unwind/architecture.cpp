#include "stacks/unwind/architecture.h"

#include <elf.h>

#include <algorithm>

namespace perfpipe::unwind {
namespace {

namespace x86_64 {

constexpr u8 kBp = 6;
constexpr u8 kSp = 7;
constexpr u8 kReturnAddress = 16;
// ax, dx, cx, bx, si, di, bp, sp, r8 to r15.
constexpr std::array<u8, 16> kPerfNumbers = {0,  3,  2,  1,  4,  5,  6,  7,
                                             16, 17, 18, 19, 20, 21, 22, 23};

CfiRow row_with_cfa(u8 base, i32 offset) {
  CfiRow row;
  row.cfa_register = base;
  row.cfa_offset = offset;
  row.saved[row.saved_count++] = {kReturnAddress, -1};
  if (base == kBp) row.saved[row.saved_count++] = {kBp, -2};
  return row;
}

CfiRow go_row(u32 frame_size) {
  CfiRow row = row_with_cfa(kSp, static_cast<i32>(frame_size + 8));
  row.has_frame_record = frame_size > 0;
  if (row.has_frame_record) row.saved[row.saved_count++] = {kBp, -2};
  return row;
}

std::optional<CfiRow> guess_row(Bytes before, Bytes code) {
  constexpr Bytes kPushFromGot = "\xff\x35";
  constexpr Bytes kJumpThroughGot = "\xff\x25";
  const auto follows = [&](Bytes opcode, size_t length) {
    return before.size() >= length && before.substr(before.size() - length).starts_with(opcode);
  };
  const auto with_words_pushed = [](i32 count) { return row_with_cfa(kSp, 8 + 8 * count); };

  if (code.starts_with('\xf2')) code.remove_prefix(1);  // bnd
  // A lazy PLT entry pushes its number and jumps to the header, which pushes once more.
  if (code.starts_with(kJumpThroughGot)) return with_words_pushed(follows(kPushFromGot, 6) ? 2 : 0);
  if (code.starts_with('\x68') && (follows(kJumpThroughGot, 6) || follows("\xf3\x0f\x1e\xfa", 4))) {
    return with_words_pushed(0);
  }
  if (code.starts_with('\xe9') && follows("\x68", 5)) return with_words_pushed(1);
  if (code.starts_with(kPushFromGot)) return with_words_pushed(1);

  // endbr64; push rbp, then mov rbp, rsp; ret.
  if (code.starts_with("\xf3\x0f\x1e\xfa") || code.starts_with("\x55\x48\x89\xe5") ||
      code.starts_with('\xc3')) {
    return with_words_pushed(0);
  }
  if (code.starts_with("\x48\x89\xe5") && follows("\x55", 1)) return with_words_pushed(1);
  return std::nullopt;
}

}  // namespace x86_64

template <class Key>
const Architecture* find(Key key, Key Architecture::*member) {
  static const std::array<Architecture, 1> architectures = {{
      {.abi = Abi::kX86_64,
       .elf_machine = EM_X86_64,
       .perf_numbers = x86_64::kPerfNumbers,
       .perf_instruction_pointer = 8,
       .stack_pointer = x86_64::kSp,
       .frame_pointer = x86_64::kBp,
       .return_address = x86_64::kReturnAddress,
       .frame_pointer_row = x86_64::row_with_cfa(x86_64::kBp, 16),
       .guess_row = x86_64::guess_row,
       .go_row = x86_64::go_row},
  }};
  const auto* found = std::ranges::find(architectures, key, member);
  return found == architectures.end() ? nullptr : found;
}

}  // namespace

const Architecture* Architecture::of(Abi abi) { return find(abi, &Architecture::abi); }

const Architecture* Architecture::of_machine(u16 elf_machine) {
  return find(elf_machine, &Architecture::elf_machine);
}

}  // namespace perfpipe::unwind
