#pragma once

#include <array>
#include <optional>
#include <string>

#include "base/types.h"

namespace perfpipe {

// Decides what perf's register numbers mean.
enum class Abi : u8 { kNone, kX86_64, kI386, kAarch64, kArm, kOther64, kOther32 };

// `arch` is as `uname -m` prints it; `perf_abi` is PERF_SAMPLE_REGS_ABI_*.
Abi abi_of(std::string_view arch, u64 perf_abi);
std::string_view name_of(Abi abi);
Abi abi_named(std::string_view name);

// perf's name for a register, or "rN" where none is known.
std::string_view register_name(Abi abi, unsigned perf_number);
std::optional<unsigned> register_named(Abi abi, std::string_view name);

// These masks have all the user registers that perf and pcap-rec ask for. The length of SVE's
// vectors is left out, since software events refuse it.
inline constexpr u64 kAllX86Registers = 0xff0fff;
inline constexpr u64 kAllArm64Registers = (u64{1} << 33) - 1;

// Sampled registers, by perf's numbers.
struct Registers {
  static constexpr unsigned kCount = 64;

  Abi abi = Abi::kNone;
  u64 mask = 0;                      // which are present
  std::array<u64, kCount> values{};  // the others hold anything

  bool empty() const { return abi == Abi::kNone; }
  std::optional<u64> get(unsigned number) const {
    return (mask >> number & 1) != 0 ? std::optional(values[number]) : std::nullopt;
  }
  void set(unsigned number, u64 value) {
    mask |= u64{1} << number;
    values[number] = value;
  }
  void clear() {
    abi = Abi::kNone;
    mask = 0;
  }
};

}  // namespace perfpipe
