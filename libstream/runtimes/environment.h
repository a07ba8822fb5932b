#pragma once

#include <string>

#include "runtimes/runtime.h"

namespace perfpipe::runtimes {

// The JVMTI agent is installed beside the tools. The result is empty if it was not built.
std::string find_agent();

// This puts paths for the {agent} and {folder} of the table's texts.
std::string with_paths(std::string_view text, std::string_view agent, std::string_view folder);

// This sets this process's variables so that each runtime that it starts lists its code, in
// `folder` where it can be told to. Whatever the user has set stays, and has the last word.
void ask_for_lists(std::string_view agent, std::string_view folder);

}  // namespace perfpipe::runtimes
