// Runtimes list a function with its tier, types and file. These find what its author wrote.
#pragma once

#include <optional>
#include <string>

#include "base/types.h"

namespace perfpipe::runtimes {

struct SourceName {
  std::string name;
  std::string_view parameters = {};  // with their parentheses
  std::string_view file = {};
  u32 line = 0;  // where the function starts
};

// "JS:*leaf /app/main.js:3:13"
std::optional<SourceName> read_v8_name(std::string_view listed);
// "py::Chain.leaf:/app/main.py"
std::optional<SourceName> read_python_name(std::string_view listed);
// "long app.Chain.leaf(long, int)"
std::optional<SourceName> read_java_name(std::string_view listed);
// "int64 [app] App.Chain::Leaf(int64,int32)[OptimizedTier1]"
std::optional<SourceName> read_dotnet_name(std::string_view listed);
// "$chain:leaf/2"
std::optional<SourceName> read_erlang_name(std::string_view listed);

}  // namespace perfpipe::runtimes
