#include "stacks/unwind/x86_64/x86_64.h"

namespace perfpipe::unwind {
namespace {

CfiRow row_with_cfa(u8 base, i32 offset) {
  CfiRow row;
  row.cfa_register = base;
  row.cfa_offset = offset;
  row.return_column = X86_64::kProgramCounter;
  row.saved[row.saved_count++] = {X86_64::kProgramCounter, -1};
  if (base == X86_64::kFramePointer) row.saved[row.saved_count++] = {X86_64::kFramePointer, -2};
  return row;
}

}  // namespace

CfiRow X86_64::frame_pointer_row() { return row_with_cfa(kFramePointer, 16); }

CfiRow X86_64::go_row(u32 frame_size) {
  CfiRow row = row_with_cfa(kStackPointer, static_cast<i32>(frame_size + 8));
  row.has_frame_record = frame_size > 0;
  if (row.has_frame_record) row.saved[row.saved_count++] = {kFramePointer, -2};
  return row;
}

std::optional<CfiRow> X86_64::guess_row(Bytes before, Bytes code) {
  constexpr Bytes kPushFromGot = "\xff\x35";
  constexpr Bytes kJumpThroughGot = "\xff\x25";
  const auto follows = [&](Bytes opcode, size_t length) {
    return before.size() >= length && before.substr(before.size() - length).starts_with(opcode);
  };
  const auto with_words_pushed = [](i32 count) {
    return row_with_cfa(kStackPointer, 8 + 8 * count);
  };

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

}  // namespace perfpipe::unwind
