#include "record/keep/jit_request.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>

#include "base/error.h"
#include "runtimes/environment.h"

namespace perfpipe::recorder {

JitRequest::JitRequest(const std::vector<std::string>& command, const Log& log) {
  const char* node_options = std::getenv("NODE_OPTIONS");
  user_wants_node_dumps_ = (node_options != nullptr && asks_for_node_dump(node_options)) ||
                           std::ranges::any_of(command, asks_for_node_dump);

  const char* temporary = std::getenv("TMPDIR");
  const std::filesystem::path parent =
      temporary != nullptr && *temporary != '\0' ? temporary : "/tmp";
  folder_ = std::filesystem::absolute(parent) / "pcap-rec-XXXXXX";
  std::string agent = runtimes::find_agent();
  // The JVM has no way to escape the quotes that these paths stand in.
  if (agent.empty() || (agent + folder_).find('\'') != std::string::npos) {
    log.say("--jit leaves out Java: {}", agent.empty()
                                             ? "the agent was not built, for want of a JDK"
                                             : "the agent's path or TMPDIR has a quote");
    agent.clear();
  }
  if (mkdtemp(folder_.data()) == nullptr)
    throw_errno("cannot make a folder in {}", parent.string());
  runtimes::ask_for_lists(agent, folder_);
}

JitRequest::~JitRequest() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

bool asks_for_node_dump(std::string_view options) {
  return options.find("--perf-prof") != options.npos || options.find("--perf_prof") != options.npos;
}

bool asks_for_node_log(std::string_view options) {
  constexpr std::array kOptions = {"--prof",      "--log-all", "--log-code",
                                   "--log-deopt", "--log-ic",  "--log-maps"};
  return std::ranges::any_of(kOptions,
                             [&](auto* option) { return options.find(option) != options.npos; });
}

}  // namespace perfpipe::recorder
