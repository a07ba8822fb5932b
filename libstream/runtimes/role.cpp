#include "runtimes/role.h"

#include <fnmatch.h>

#include <algorithm>

#include "base/text.h"
#include "runtimes/runtime.h"

namespace perfpipe::runtimes {
namespace {

// Runtimes list these beside the functions of a program.
constexpr std::array kStubs = {"StubRoutines*",
                               "call_stub",
                               "*I2C/C2I adapters*",
                               "?table stub*",
                               "?table chunks",
                               "Builtin:*",
                               "BytecodeHandler:*",
                               "Stub:*",
                               "$global::*",
                               "global::*",
                               "stub[< ]*",
                               "*IL_STUB_*",
                               "*MethodHandle*adapters*"};

constexpr std::array kDispatchers = {"_PyEval_*",
                                     "PyEval_Eval*",
                                     "*[Vv]ectorcall*",
                                     "*PyObject_*Call*",
                                     "cfunction_call*",
                                     "py_trampoline_evaluator*",
                                     "_TAIL_CALL_*",
                                     "Builtins_*Handler",
                                     "Builtins_*Trampoline",
                                     "Builtins_Call*",
                                     "Builtins_Construct*",
                                     "Builtins_CEntry*",
                                     "Builtins_JSEntry",
                                     "Builtins_BaselineOutOfLinePrologue",
                                     "JavaCalls::*"};

constexpr std::array kStartUp = {"_start", "__libc_start*", "start_thread", "*clone", "*clone3"};

bool matches_any(std::span<const char* const> patterns, const std::string& name) {
  return std::ranges::any_of(
      patterns, [&](const char* pattern) { return fnmatch(pattern, name.c_str(), 0) == 0; });
}

}  // namespace

Role role_of(const Frame& frame) {
  const std::string name(frame.sym);
  if (frame.jit) return matches_any(kStubs, name) ? Role::kDispatch : Role::kManaged;
  // Hiding a function that V8 interprets without a frame of its own would give a false caller.
  if (name == "Builtins_InterpreterEntryTrampoline") return Role::kManaged;
  if (frame.kernel) return Role::kNative;
  if (matches_any(kDispatchers, name)) return Role::kDispatch;
  if (matches_any(kStartUp, name)) return Role::kStartUp;
  // A program may have Python linked into it.
  const bool is_python = name.starts_with("_Py") || matches_any(std::array{"Py[A-Z_]*_*"}, name);
  const bool is_launcher = base_name(frame.object->path) == "libjli.so";
  return is_python || is_launcher || runtime_of_file(frame.object->path) ? Role::kRuntime
                                                                         : Role::kNative;
}

}  // namespace perfpipe::runtimes
