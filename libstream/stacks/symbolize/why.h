// The reasons that a frame has no name, beside those of objects::Refusal.
#pragma once

#include <string_view>

namespace perfpipe::symbolize::why {

inline constexpr std::string_view kNoMap = "no-map";
inline constexpr std::string_view kNoSymbols = "no-symbols";
inline constexpr std::string_view kBetweenSymbols = "between-symbols";
inline constexpr std::string_view kNoJitMap = "no-jit-map";
inline constexpr std::string_view kNotInJitMap = "not-in-jit-map";
inline constexpr std::string_view kJitAmbiguous = "jit-ambiguous";
inline constexpr std::string_view kNoKernelSymbols = "no-kernel-symbols";
inline constexpr std::string_view kKernelHidden = "kernel-hidden";
inline constexpr std::string_view kGuest = "guest";

}  // namespace perfpipe::symbolize::why
