#include "runtimes/environment.h"

#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>

namespace perfpipe::runtimes {

std::string find_agent() {
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::path prefix = fs::read_symlink("/proc/self/exe", error).parent_path().parent_path();
  const fs::path agent = prefix / "lib/perfpipe/libperfpipe-jvmti.so";
  return fs::exists(agent, error) ? agent : "";
}

std::string with_paths(std::string_view text, std::string_view agent, std::string_view folder) {
  return fmt::format(fmt::runtime(text), fmt::arg("agent", agent), fmt::arg("folder", folder));
}

void ask_for_lists(std::string_view agent, std::string_view folder) {
  for (const Runtime& runtime : all()) {
    for (const Variable& variable : runtime.variables) {
      const bool needs_agent = variable.value.find("{agent}") != std::string_view::npos;
      if (variable.name.empty() || (needs_agent && agent.empty())) break;
      std::string value = with_paths(variable.value, agent, folder);
      if (const char* own = std::getenv(variable.name.data()); own != nullptr && *own != '\0') {
        if (!variable.is_list) break;
        value += fmt::format(" {}", own);
      }
      setenv(variable.name.data(), value.c_str(), 1);
    }
  }
}

}  // namespace perfpipe::runtimes
