#include "cli/run.h"

#include <csignal>
#include <new>

#include "base/error.h"
#include "cli/options.h"

namespace perfpipe::cli {

int run(const std::string& tool, const std::function<int(Log&)>& body) {
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, [](int) {});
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
