// The reasons that a frame has no name, beside those of objects::Refusal and jit::Match.
#pragma once

#include <string_view>

namespace perfpipe::sites::why {

inline constexpr std::string_view kNoMap = "no-map";
inline constexpr std::string_view kMapsLost = "maps-lost";
inline constexpr std::string_view kNoSymbols = "no-symbols";
inline constexpr std::string_view kBetweenSymbols = "between-symbols";
inline constexpr std::string_view kNoKernelSymbols = "no-kernel-symbols";
inline constexpr std::string_view kKernelHidden = "kernel-hidden";
inline constexpr std::string_view kGuest = "guest";
inline constexpr std::string_view kNoStack = "no-stack";

}  // namespace perfpipe::sites::why
