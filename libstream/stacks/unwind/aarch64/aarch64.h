#pragma once

#include "base/cfi_row.h"
#include "event/registers.h"
#include "stacks/unwind/aarch64/paths_from_entry.h"
#include "stacks/unwind/aarch64/paths_to_return.h"
#include "stacks/unwind/aarch64/rows.h"

namespace perfpipe::unwind {

// X86_64 says what the members are for. Two things differ here. A call leaves its return address in
// the link register, and a frame record may lie anywhere in its frame, so it does not show the CFA.
struct Aarch64 {
  static constexpr Abi kAbi = Abi::kAarch64;
  static constexpr u8 kFramePointer = aarch64::kFp;
  static constexpr u8 kLinkRegister = aarch64::kLr;
  static constexpr u8 kStackPointer = aarch64::kSp;
  static constexpr u8 kProgramCounter = aarch64::kPc;
  static constexpr auto kPerfNumbers = [] {
    std::array<u8, kProgramCounter + 1> numbers{};
    for (size_t reg = 0; reg < numbers.size(); ++reg) numbers[reg] = reg;
    return numbers;
  }();
  // A signature fills the bits that addresses leave free, and kernels are built with these widths.
  static constexpr std::array<int, 4> kAddressBits = {48, 47, 42, 39};

  using PathsFromEntry = aarch64::PathsFromEntry;
  using PathsToReturn = aarch64::PathsToReturn;

  static Address clean(u64 return_address, int bits = kAddressBits.front()) {
    return return_address & ((u64{1} << bits) - 1);
  }
  static std::optional<i64> record_in(const CfiRow& row) { return aarch64::record_in(row); }
  static std::optional<i64> return_slot_in(const CfiRow& row) {
    return aarch64::saved_at(row, row.return_column);
  }

  static bool keeps_frame_pointer(const CfiRow& row);
  static bool follows_call(Bytes before);
  static std::optional<u64> call_target(Bytes before, u64 return_address);
  static std::vector<u64> calls_to(Bytes code, u64 address, u64 target);
  static std::vector<u64> addresses_taken(Bytes code, u64 address);
  static bool may_have_switched_stacks(Bytes before);
  static bool ends_thread(Bytes function);

  // Its CFA is only the least that the caller's stack pointer can be.
  static CfiRow frame_pointer_row();
  static CfiRow by_frame_pointer(CfiRow row);
  static std::optional<CfiRow> planted_row(Bytes code);
  static std::optional<CfiRow> signal_return_row(Bytes before, Bytes code);
  static CfiRow go_row(u32 frame_size, Bytes before, Bytes code);
  static CfiRow go_injected_row(const CfiRow& row);
};

}  // namespace perfpipe::unwind
