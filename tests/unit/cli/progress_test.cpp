#include "cli/progress.h"

#include <gtest/gtest.h>

namespace perfpipe::cli {
namespace {

TEST(Progress, ShowsShareRateAndTimeLeft) {
  EXPECT_EQ(progress_text(250'000'000, 1'000'000'000, 25),
            "[#####---------------]  25%  10.0 MB/s  1:15 left");
}

}  // namespace
}  // namespace perfpipe::cli
