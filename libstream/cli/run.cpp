#include "cli/run.h"

#include <csignal>
#include <new>

#include "base/error.h"
#include "cli/options.h"

namespace perfpipe::cli {

int run(const std::string& tool, const std::function<int(Log&)>& body) {
  // A program that a tool runs inherits an ignored signal, but not a handler.
  for (const int signal : {SIGPIPE, SIGXFSZ}) {
    if (std::signal(signal, [](int) {}) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  Log log(tool);
  try {
    return body(log);
  } catch (const Options::Answered&) {
    return kDone;
  } catch (const OutputClosed&) {
    return kDone;
  } catch (const UsageError& error) {
    log.say("{} (see {} --help)", error.what(), tool);
    return kUsage;
  } catch (const std::bad_alloc&) {
    log.say("out of memory");
    return kFailed;
  } catch (const std::exception& error) {
    log.say("{}", error.what());
    return kFailed;
  }
}

}  // namespace perfpipe::cli
