// Sizes are in pixels. The script is told them, and draws boxes as the picture has them.
#pragma once

#include <cstddef>

namespace perfpipe::flame {

inline constexpr int kWidth = 1200;
inline constexpr int kMargin = 16;
inline constexpr int kSpan = kWidth - 2 * kMargin;
inline constexpr int kRow = 18;
inline constexpr int kPadding = 4;
inline constexpr double kCell = 6.65;  // a character of the style sheet's monospaced font
inline constexpr double kLeastWidth = 0.5;
// Browsers redraw this many frames without a pause.
inline constexpr size_t kMostFrames = 6000;

}  // namespace perfpipe::flame
