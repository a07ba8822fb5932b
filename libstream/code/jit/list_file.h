// This finds the perf map or jitdump in which a process listed the code that it generated.
#pragma once

#include "base/log.h"
#include "code/jit/live_process.h"
#include "code/jit/lives.h"
#include "code/objects/search_paths.h"
#include "code/objects/store.h"

namespace perfpipe::jit {

using objects::JitFormat;

struct Search {
  const objects::SearchPaths& paths;
  const Origin& origin;
  const Log& log;
};

struct ListFile {
  enum class Kind : u8 {
    kKept,       // the recorder's copy for this life, which it locks for as long as it adds to it
    kCollected,  // pbuildid's copy for this life
    kCopied,     // a copy for the pid, whose file time says nothing
    kOriginal,   // the file that the process writes, as does each later life of its pid
  };
  // Whether it is still what the life wrote, as far as the recording has shown so far.
  enum class Claim : u8 { kSure, kDoubtful, kRefuted };

  Fd fd;  // false if none was found
  std::string path;
  Kind kind = Kind::kOriginal;
  bool is_foreign = false;  // one was there, but as a link or as another user's

  Claim claim_of(const Life& life, const Origin& origin) const;
};

// The path is as the recording's host knew it.
std::string path_of_list(const Life& life, JitFormat format);
// The path is relative to a folder that pbuildid has collected.
std::string collected_path_of_list(const Life& life, JitFormat format, const Origin& origin);

// There is none if the process has ended, or ran elsewhere.
std::optional<LiveProcess> live_process_of(const Life& life, const Origin& origin);

ListFile open_kept_list(const Life& life, JitFormat format, const Search& search);
ListFile open_original_list(const Life& life, JitFormat format,
                            const std::optional<LiveProcess>& process, const Search& search);
// This tries the store, the collected folders, and then the symfs or the original.
ListFile find_list(const Life& life, JitFormat format, const std::optional<LiveProcess>& process,
                   const Search& search);

}  // namespace perfpipe::jit
