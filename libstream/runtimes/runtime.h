// All that the tools know about particular language runtimes is in one table, in runtime.cpp.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "runtimes/source_name.h"

namespace perfpipe::runtimes {

// When a runtime writes a function into its list.
enum class Writing : u8 {
  kUnknown,   // at some time before it exits, perhaps through a buffer
  kPrompt,    // before the function first runs
  kSnapshot,  // on request, and only if the function still exists then
};

// How generated code treats the frame pointer.
enum class Frames : u8 {
  kUnknown,
  kLinked,   // every function that calls another has a frame record
  kHotSpot,  // the interpreter has, and compiled methods have only if the user asked for that
};

// `pcap-rec --jit` adds the value to the variable. {agent} and {folder} stand for paths.
struct Variable {
  std::string_view name;
  std::string_view value;
  bool is_list = false;  // of words; any other variable that the user has set is left alone
};

struct Runtime {
  std::string_view name;
  std::array<std::string_view, 3> files;  // patterns for the base names of its own binaries
  std::array<Variable, 3> variables;
  std::string_view start_it_with;  // what to tell a user who attaches
  Writing perf_map = Writing::kUnknown;
  Writing jitdump = Writing::kUnknown;
  Frames frames = Frames::kUnknown;
  // This gives nothing for a name that is not in the runtime's form, such as a stub's.
  std::optional<SourceName> (*read_name)(std::string_view listed) = nullptr;
};

std::span<const Runtime> all();
// The result is null unless the path is that of a runtime's executable or main library.
const Runtime* runtime_of_file(std::string_view path);

}  // namespace perfpipe::runtimes
