#include "event/registers.h"

#include <algorithm>
#include <span>

#include "base/text.h"

namespace perfpipe {
namespace {

constexpr std::array<std::string_view, 7> kAbiNames = {"none", "x86_64",  "i386",   "aarch64",
                                                       "arm",  "other64", "other32"};

constexpr std::array<std::string_view, 24> kX86 = {
    "ax", "bx", "cx", "dx", "si", "di", "bp",  "sp",  "ip",  "flags", "cs",  "ss",
    "ds", "es", "fs", "gs", "r8", "r9", "r10", "r11", "r12", "r13",   "r14", "r15"};
constexpr std::array<std::string_view, 33> kAarch64 = {
    "x0",  "x1",  "x2",  "x3",  "x4",  "x5",  "x6",  "x7",  "x8",  "x9",  "x10",
    "x11", "x12", "x13", "x14", "x15", "x16", "x17", "x18", "x19", "x20", "x21",
    "x22", "x23", "x24", "x25", "x26", "x27", "x28", "x29", "lr",  "sp",  "pc"};
constexpr std::array<std::string_view, 16> kArm = {"r0", "r1", "r2",  "r3", "r4", "r5", "r6", "r7",
                                                   "r8", "r9", "r10", "fp", "ip", "sp", "lr", "pc"};

std::span<const std::string_view> register_names(Abi abi) {
  switch (abi) {
    case Abi::kX86_64:
    case Abi::kI386: return kX86;
    case Abi::kAarch64: return kAarch64;
    case Abi::kArm: return kArm;
    default: return {};
  }
}

}  // namespace

Abi abi_of(std::string_view arch, u64 perf_abi) {
  if (perf_abi == 0) return Abi::kNone;
  const bool is_32_bit = perf_abi == 1;
  if (arch.starts_with("x86") || (arch.starts_with('i') && arch.ends_with("86"))) {
    return is_32_bit ? Abi::kI386 : Abi::kX86_64;
  }
  if (arch.starts_with("aarch64") || arch.starts_with("arm")) {
    return is_32_bit ? Abi::kArm : Abi::kAarch64;
  }
  return is_32_bit ? Abi::kOther32 : Abi::kOther64;
}

std::string_view name_of(Abi abi) { return kAbiNames[static_cast<size_t>(abi)]; }

Abi abi_named(std::string_view name) {
  const auto* found = std::ranges::find(kAbiNames, name);
  return found == kAbiNames.end() ? Abi::kOther64 : static_cast<Abi>(found - kAbiNames.begin());
}

std::string_view register_name(Abi abi, unsigned perf_number) {
  static const auto numbered = [] {
    std::array<std::string, Registers::kCount> names;
    for (size_t number = 0; number < names.size(); ++number)
      names[number] = 'r' + std::to_string(number);
    return names;
  }();
  const auto names = register_names(abi);
  return perf_number < names.size() ? names[perf_number] : numbered.at(perf_number);
}

std::optional<unsigned> register_named(Abi abi, std::string_view name) {
  const auto names = register_names(abi);
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return found - names.begin();
  const auto number = name.starts_with('r') ? parse_number<unsigned>(name.substr(1)) : std::nullopt;
  return number && *number < Registers::kCount ? number : std::nullopt;
}

}  // namespace perfpipe
