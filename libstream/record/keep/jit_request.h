#pragma once

#include <string>
#include <vector>

#include "base/log.h"

namespace perfpipe::recorder {

// This is `--jit`. While it exists, a command that is started asks its runtimes to list their code.
class JitRequest {
 public:
  // Call it before making any thread.
  JitRequest(const std::vector<std::string>& command, const Log& log);
  JitRequest(const JitRequest&) = delete;
  ~JitRequest();

  // It is private, and goes with all that is in it.
  const std::string& folder() const { return folder_; }
  // Whether the user's own command or environment asks Node for a jitdump.
  bool user_wants_node_dumps() const { return user_wants_node_dumps_; }

 private:
  std::string folder_;
  bool user_wants_node_dumps_;
};

// Whether Node's options, with any separator, ask for a jitdump or a log.
bool asks_for_node_dump(std::string_view options);
bool asks_for_node_log(std::string_view options);

}  // namespace perfpipe::recorder
