#include <fmt/core.h>
#include <gtest/gtest.h>

#include "runtimes/runtime.h"

namespace perfpipe::runtimes {
namespace {

std::string as_read_by(std::string_view file, std::string_view listed) {
  const auto source = runtime_of_file(file)->read_name(listed);
  if (!source) return "as listed";
  return fmt::format("{}|{}|{}|{}", source->name, source->parameters, source->file, source->line);
}

TEST(SourceName, IsWhatTheAuthorWrote) {
  constexpr std::string_view kCases[][3] = {
      {"/bin/node", "JS:*leaf /app/main.js:3:13", "leaf||/app/main.js|3"},
      {"/lib/libnode.so.108", "LazyCompile:~get size /my app/a.js:7", "get size||/my app/a.js|7"},
      {"node (deleted)", "JS:^ file:///app/a.mjs:24:1", "(anonymous a.mjs:24)||/app/a.mjs|24"},
      {"node", "JS:~leaf :1:9", "leaf|||1"},
      {"node", "RegExp:a b:1:2", "as listed"},
      {"python3.12", "py::A.b.<locals>.c:/x:y.py", "A.b.<locals>.c||/x:y.py|0"},
      {"libjvm.so", "long a.Chain.leaf(long, int[])", "a.Chain.leaf|(long, int[])||0"},
      {"libjvm.so", "void A$$Lambda/0x0007f.run()", "A$$Lambda.run|()||0"},
      {"libjvm.so", "StubRoutines (1)", "as listed"},
      {"libcoreclr.so", "instance class [x]Y [app] A.B`1[C]::Leaf(int64)[QuickJitted]",
       "A.B`1[C].Leaf|(int64)||0"},
      {"libcoreclr.so", "stub<1> AllocateTemporaryEntryPoints<PRECODE_FIXUP>", "as listed"},
      {"beam.smp", "$lists:map/2", "lists:map/2|||0"},
  };
  for (const auto& [file, listed, wanted] : kCases) EXPECT_EQ(as_read_by(file, listed), wanted);
  EXPECT_EQ(runtime_of_file("/bin/node_exporter"), nullptr);
}

}  // namespace
}  // namespace perfpipe::runtimes
