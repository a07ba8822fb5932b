#include "runtimes/runtime.h"

#include <fnmatch.h>

#include "base/text.h"

namespace perfpipe::runtimes {
namespace {

constexpr auto kRuntimes = std::to_array<Runtime>({
    // The jitdump has times and lines, but V8 buffers 2 MB of it. The perf map stands in for it
    // while it is behind, and for good if the process is killed.
    {.name = "Node",
     .files = {"node", "nodejs", "libnode.so*"},
     .variables = {{{"NODE_OPTIONS",
                     "--perf-prof --perf-basic-prof --interpreted-frames-native-stack", true}}},
     .start_it_with = "node --perf-basic-prof --interpreted-frames-native-stack",
     .perf_map = Writing::kPrompt,
     .frames = Frames::kLinked,
     .read_name = read_v8_name},
    {.name = "Python",
     .files = {"python3.[0-9]*", "libpython3.[0-9]*"},
     .variables = {{{"PYTHONPERFSUPPORT", "1"}}},
     .start_it_with = "python -X perf (either way, version 3.12 or later)",
     .perf_map = Writing::kPrompt,
     .read_name = read_python_name},
    {.name = "Java",
     .files = {"libjvm.so"},
     .variables = {{{"JAVA_TOOL_OPTIONS", "-XX:+PreserveFramePointer '-agentpath:{agent}={folder}'",
                     true}}},
     .start_it_with = "java -XX:+PreserveFramePointer, and run jcmd PID JVMTI.agent_load {agent}",
     .perf_map = Writing::kSnapshot,
     .frames = Frames::kHotSpot,
     .read_name = read_java_name},
    // .NET 10 gives up its jitdump when it tries to copy a whole block of stubs into it.
    {.name = ".NET",
     .files = {"libcoreclr.so", "libclrjit.so"},
     .variables = {{{"DOTNET_PerfMapEnabled", "2"},
                    {"DOTNET_PerfMapStubGranularity", "2"},
                    {"DOTNET_PerfMapJitDumpPath", "{folder}"}}},
     .start_it_with = "DOTNET_PerfMapEnabled=1 DOTNET_PerfMapStubGranularity=2",
     .perf_map = Writing::kPrompt,
     .jitdump = Writing::kPrompt,
     .read_name = read_dotnet_name},
    {.name = "Erlang",
     .files = {"beam.smp"},
     .variables = {{{"ERL_FLAGS", "+JPperf true", true}}},
     .start_it_with = "erl +JPperf true",
     .frames = Frames::kLinked,
     .read_name = read_erlang_name},
});

}  // namespace

std::span<const Runtime> all() { return kRuntimes; }

const Runtime* runtime_of_file(std::string_view path) {
  const std::string name(base_name(path.substr(0, path.rfind(" (deleted)"))));
  for (const Runtime& runtime : kRuntimes) {
    for (const std::string_view pattern : runtime.files) {
      if (!pattern.empty() && fnmatch(pattern.data(), name.c_str(), 0) == 0) return &runtime;
    }
  }
  return nullptr;
}

}  // namespace perfpipe::runtimes
