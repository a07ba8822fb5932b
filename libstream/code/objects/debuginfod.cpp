#include "code/objects/debuginfod.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>

#include "base/error.h"
#include "base/fd.h"
#include "base/text.h"

namespace perfpipe::objects {
namespace {

using Clock = std::chrono::steady_clock;

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? trimmed(value) : "";
}

// libdebuginfod's own variables, with shorter defaults. As there, 0 lifts the limit.
Clock::duration time_limit(const char* name, u32 default_seconds) {
  const u32 seconds = parse_number<u32>(variable(name)).value_or(default_seconds);
  return seconds == 0 ? Clock::duration::max() : std::chrono::seconds(seconds);
}

template <class Type>
Type* function(const char* name) {
  return reinterpret_cast<Type*>(dlsym(RTLD_DEFAULT, name));
}

const char* file_name_of(Download what) {
  return what == Download::kBinary ? "executable" : "debuginfo";
}

// This follows the client's own choice of a folder.
std::optional<std::string> cache_path(Download what, const BuildId& id) {
  for (const auto& [name, below] : {std::pair(DEBUGINFOD_CACHE_PATH_ENV_VAR, ""),
                                    {"HOME", "/.debuginfod_client_cache"},
                                    {"XDG_CACHE_HOME", "/debuginfod_client"},
                                    {"HOME", "/.cache/debuginfod_client"}}) {
    const std::string folder = fmt::format("{}{}", variable(name), below);
    const bool only_if_it_exists = folder.ends_with("/.debuginfod_client_cache");
    if (variable(name).empty() || (only_if_it_exists && access(folder.c_str(), F_OK) != 0))
      continue;
    return fmt::format("{}/{}/{}", folder, id.hex(), file_name_of(what));
  }
  return std::nullopt;
}

// After most failures the client leaves an empty file, which means "not found" for ten minutes.
void forget_miss(Download what, const BuildId& id) {
  const std::string path = cache_path(what, id).value_or("");
  struct stat status {};
  if (stat(path.c_str(), &status) == 0 && status.st_size == 0) unlink(path.c_str());
}

// The client returns ENOENT for every HTTP status. Only its log, which quotes curl, has the number.
std::string http_failure_in(std::string_view transcript) {
  constexpr std::string_view kPhrase = "returned error: ";
  for (size_t at = 0; (at = transcript.find(kPhrase, at)) != transcript.npos;) {
    at += kPhrase.size();
    const std::string_view status = transcript.substr(at, 3);
    if (status != "404") return fmt::format("HTTP status {}", status);
  }
  return "";
}

}  // namespace

// Linking to libdebuginfod would load curl and its many libraries at the start of every run.
class Debuginfod::Client {
 public:
  struct Answer {
    std::optional<std::string> path;
    std::string failure = {};  // empty if all servers said that they do not have the file
    bool timed_out = false;
  };

  explicit Client(const Log& log) : log_(log) {
    if (dlopen(DEBUGINFOD_SONAME, RTLD_NOW | RTLD_GLOBAL) == nullptr) throw Error("{}", dlerror());
    client_ = function<decltype(debuginfod_begin)>("debuginfod_begin")();
    if (client_ == nullptr) throw Error("its client does not start");
    function<decltype(debuginfod_set_user_data)>("debuginfod_set_user_data")(client_, this);
    function<decltype(debuginfod_set_progressfn)>("debuginfod_set_progressfn")(client_, progress);
  }

  // The library stays loaded: curl's exit handlers live in it.
  ~Client() { function<decltype(debuginfod_end)>("debuginfod_end")(client_); }

  Answer ask(Download what, const BuildId& id, std::string_view name) {
    const auto find = function<decltype(debuginfod_find_debuginfo)>(
        what == Download::kBinary ? "debuginfod_find_executable" : "debuginfod_find_debuginfo");
    name_ = name;
    started_ = last_heard_ = Clock::now();
    received_ = 0;
    timed_out_ = false;
    const Fd transcript(memfd_create("debuginfod", MFD_CLOEXEC));
    function<decltype(debuginfod_set_verbose_fd)>("debuginfod_set_verbose_fd")(client_,
                                                                               transcript.get());
    char* path = nullptr;
    const int result = find(client_, reinterpret_cast<const u8*>(id.bytes().data()),
                            static_cast<int>(id.bytes().size()), &path);
    log_.status("");
    const std::string said =
        read_file(fmt::format("/proc/self/fd/{}", transcript.get())).value_or("");
    if (!variable(DEBUGINFOD_VERBOSE_ENV_VAR).empty()) {
      for (const std::string_view line : split(trimmed(said), '\n')) log_.say("{}", line);
    }
    if (result < 0) {
      return {std::nullopt, result == -ENOENT ? http_failure_in(said) : errno_text(-result),
              timed_out_ || result == -ETIME};
    }
    const Fd file(result);
    const std::unique_ptr<char, decltype(&std::free)> owner(path, std::free);
    return {path};
  }

 private:
  static int progress(debuginfod_client* client, long done, long total) {
    void* self = function<decltype(debuginfod_get_user_data)>("debuginfod_get_user_data")(client);
    return static_cast<Client*>(self)->keep_waiting(done, total) ? 0 : 1;
  }

  bool keep_waiting(long done, long total) {
    const Clock::time_point now = Clock::now();
    // Until a server answers, `done` only counts calls.
    const bool is_answering =
        function<decltype(debuginfod_get_url)>("debuginfod_get_url")(client_) != nullptr;
    if (is_answering && std::exchange(received_, done) != done) last_heard_ = now;
    std::string state = is_answering ? human_size(std::max(done, 0L)) : "waiting";
    if (is_answering && total > 0) state += " of " + human_size(total);
    log_.status(fmt::format("debuginfod: {}: {}", printable(base_name(name_)), state));
    timed_out_ |= now - last_heard_ > longest_silence_ || now - started_ > longest_download_;
    return !timed_out_;
  }

  const Log& log_;
  debuginfod_client* client_ = nullptr;
  const Clock::duration longest_silence_ = time_limit(DEBUGINFOD_TIMEOUT_ENV_VAR, 10);
  const Clock::duration longest_download_ = time_limit(DEBUGINFOD_MAXTIME_ENV_VAR, 120);
  std::string_view name_;
  Clock::time_point started_;
  Clock::time_point last_heard_;
  long received_ = 0;
  bool timed_out_ = false;
};

Debuginfod::Debuginfod(const Log& log)
    : log_(log), is_usable_(!variable(DEBUGINFOD_URLS_ENV_VAR).empty()) {}

Debuginfod::~Debuginfod() = default;

std::optional<std::string> Debuginfod::fetch(Download what, const BuildId& id,
                                             std::string_view name) {
  const std::scoped_lock lock(mutex_);
  const char* kind = file_name_of(what);
  const auto [entry, is_new] = answers_.try_emplace(id.hex() + kind);
  if (!is_new || !is_usable_ || id.empty()) return entry->second;
  try {
    if (!client_) client_ = std::make_unique<Client>(log_);
  } catch (const Error& error) {
    log_.say("cannot use debuginfod: {}", error.what());
    is_usable_ = false;
    return std::nullopt;
  }
  const Client::Answer answer = client_->ask(what, id, name);
  if (answer.timed_out || !answer.failure.empty()) forget_miss(what, id);
  if (answer.timed_out) {
    log_.say("debuginfod took too long over {}, so it is not asked again; {} and {} set the limits",
             name, DEBUGINFOD_TIMEOUT_ENV_VAR, DEBUGINFOD_MAXTIME_ENV_VAR);
    is_usable_ = false;
  } else if (!answer.failure.empty() && failures_.insert(answer.failure).second) {
    log_.say("debuginfod failed over {}: {}; the next run asks again", name, answer.failure);
  } else if (!answer.path) {
    log_.debug(Topic::kSymbols, "{}: debuginfod gave no {} for {}: {}", name, kind, id.hex(),
               answer.failure.empty() ? "not found" : answer.failure);
  }
  return entry->second = answer.path;
}

std::optional<std::string> Debuginfod::cached_debug_file(const BuildId& id) {
  if (variable(DEBUGINFOD_URLS_ENV_VAR).empty()) return std::nullopt;
  return cache_path(Download::kDebugFile, id);
}

}  // namespace perfpipe::objects
