#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/log.h"
#include "code/objects/binary.h"
#include "code/objects/search_paths.h"
#include "event/object_id.h"
#include "event/origin.h"

namespace perfpipe::objects {

// A refusal says why no file may name an object's addresses.
enum class Refusal : u8 {
  kNone,
  kMissing,     // no candidate exists
  kChanged,     // the file at that path is not the one that ran
  kUnreadable,  // it cannot be opened, or is not usable ELF
  kOtherHost,   // the recording holds too little to tell, and was not made here
};

// The name is a frame's `why`: "file-missing", "file-changed", "file-unreadable", "other-host".
std::string_view name_of(Refusal refusal);

struct Found {
  Binary* binary = nullptr;  // owned by the finder
  Refusal refusal = Refusal::kNone;
  bool verified = false;  // false if only the path speaks for it
};

// This finds the file that ran, and never another. A binary is loaded once, however many ids lead
// to it. Any thread may use it.
class Finder {
 public:
  Finder(SearchPaths paths, const Log& log);
  ~Finder();

  // `mapped_at` is a moment, on the recording's clock, when the object was mapped: a file without
  // a build id must not have changed since. `pid` is a process that mapped it and may still live.
  // `offset` is any that was mapped, and picks the library if the object is an archive.
  //
  // This serves "[kernel.kallsyms]" (as a vmlinux) and modules by build id. It serves "[vdso]" too,
  // which without a build id is taken to be the 64-bit one: call any other "[vdso32]".
  Found find(const ObjectId& id, const Origin& origin, std::optional<u64> mapped_at, i32 pid = -1,
             FileOffset offset = {});

  // This calls `ask` with the binary. If its files were overwritten meanwhile, `binary` becomes a
  // copy of the same build and the call is repeated. There is no answer if no copy is left.
  template <class Ask>
  auto ask_unchanged(Binary*& binary, Ask ask) -> std::optional<decltype(ask(*binary))> {
    for (; binary != nullptr; binary = find_again(*binary)) {
      if (binary->has_changed()) continue;
      auto answer = ask(*binary);
      if (!binary->has_changed()) return answer;
    }
    return std::nullopt;
  }

  // A file that the user named is taken on trust. It throws Error if it is not usable ELF.
  Binary* open(const std::string& path);

  // See Binary::evict.
  void evict_binaries();

  // perf's cache and collected folders can hold a copy of a kernel's kallsyms.
  std::optional<std::string> find_kallsyms(const BuildId& kernel) const;

 private:
  class Search;
  struct State;

  Binary* find_again(Binary& changed);

  std::unique_ptr<State> state_;
};

}  // namespace perfpipe::objects
