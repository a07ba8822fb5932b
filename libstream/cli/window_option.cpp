#include "cli/window_option.h"

#include "base/error.h"
#include "event/window.h"
#include "profile/time_selection.h"

namespace perfpipe::cli {

void add_window_option(Options& options, const std::string& name, u64& milliseconds,
                       const std::string& help) {
  const auto take = [name, &milliseconds](const std::string& text) {
    const u64 length = profile::parse_duration(text).value_or(0);
    if (length == 0 || length % kNanosecondsPerMillisecond != 0) {
      throw UsageError("{} takes a length of time such as 500ms, 60s, 2h or 14d, not '{}'", name,
                       text);
    }
    milliseconds = length / kNanosecondsPerMillisecond;
  };
  options.option(name, "TIME", take, help);
}

}  // namespace perfpipe::cli
