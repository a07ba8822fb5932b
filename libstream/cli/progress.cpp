#include "cli/progress.h"

#include <cmath>
#include <utility>

#include "base/text.h"

namespace perfpipe::cli {

void ProgressBar::update(u64 done, u64 total) {
  const Clock::time_point now = Clock::now();
  if (now < next_draw_ || done == 0 || done > total) return;
  next_draw_ = now + std::chrono::milliseconds(100);
  log_.status(progress_text(done, total, std::chrono::duration<double>(now - start_).count()));
  visible_ = true;
}

void ProgressBar::clear() {
  if (std::exchange(visible_, false)) log_.status("");
}

std::string progress_text(u64 done, u64 total, double seconds) {
  constexpr size_t kWidth = 20;
  const double share = static_cast<double>(done) / static_cast<double>(total);
  const auto left = static_cast<u64>(std::ceil(seconds / share - seconds));
  return fmt::format(
      "[{:-<{}}] {:3}%  {}/s  {}:{:02} left", std::string(static_cast<size_t>(share * kWidth), '#'),
      kWidth, static_cast<int>(100 * share),
      human_size(static_cast<u64>(static_cast<double>(done) / seconds)), left / 60, left % 60);
}

}  // namespace perfpipe::cli
