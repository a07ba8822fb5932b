#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "base/build_id.h"
#include "base/hash.h"
#include "base/log.h"

namespace perfpipe::objects {

enum class Download : u8 { kBinary, kDebugFile };

// This asks the servers in DEBUGINFOD_URLS. Any thread may use it.
class Debuginfod {
 public:
  explicit Debuginfod(const Log& log);
  ~Debuginfod();

  // The result is a path in the client's cache. `name` is what messages call the object. After one
  // request has run out of time, no more are made.
  std::optional<std::string> fetch(Download what, const BuildId& id, std::string_view name);
  // This is where any program's earlier download would be, provided that a server is set.
  static std::optional<std::string> cached_debug_file(const BuildId& id);

 private:
  class Client;

  const Log& log_;
  std::mutex mutex_;
  bool is_usable_;
  std::unique_ptr<Client> client_;
  StringMap<std::optional<std::string>> answers_;
  HashSet<std::string> failures_;  // each is told once
};

}  // namespace perfpipe::objects
