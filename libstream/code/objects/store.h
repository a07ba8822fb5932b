#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/fd.h"
#include "code/objects/eviction.h"
#include "event/object_id.h"
#include "event/origin.h"

namespace perfpipe::objects {

enum class JitFormat : u8 { kPerfMap, kJitdump };

// The pid and the time are as the recording gives them.
struct JitFileId {
  JitFormat format;
  i32 pid;
  std::optional<u64> life = {};  // when it started; version 0.1 kept one file for each pid
};

// The status was taken before the file was found to be the one that ran.
struct VerifiedFile {
  Fd fd;
  struct stat status {};
};

// The store is the private, size-capped folder where pcap-rec keeps what ran, so that it can be
// named after a rebuild, a deletion or the end of a container. Several processes may use it at
// once.
class Store {
 public:
  static constexpr u64 kDefaultCapacity = u64{2} << 30;

  // An empty `folder` is a store that finds nothing and refuses to keep.
  explicit Store(std::string folder, u64 capacity = kDefaultCapacity)
      : folder_(std::move(folder)), capacity_(capacity) {}
  // The folder is under $XDG_CACHE_HOME or ~/.cache, and is made when something is first kept.
  static Store of_user(u64 capacity = kDefaultCapacity, std::string_view name = "perfpipe");

  // The result is the path of a kept copy. An object without a build id is found only
  // for the recording that kept it.
  std::optional<std::string> find(const ObjectId& id, const Origin& origin,
                                  std::optional<u64> mapped_at) const;
  // Whether the file that was seen to run had another size or time than `status`, or this is empty.
  bool knows_other_file(const ObjectId& id, const Origin& origin, std::optional<u64> mapped_at,
                        const struct stat& status) const;
  std::optional<std::string> find_jit_file(const JitFileId& id, const Origin& origin) const;

  // The rest throws Error if the store cannot be written. One thread at a time may keep, while
  // another notes versions.

  // This copies a file, unless it is here already or has changed since it was verified.
  void keep(const ObjectId& id, const VerifiedFile& file);
  void keep_image(const BuildId& id, Bytes image);
  // If there is no entry of this name, `fill` writes one of about `size` bytes, or returns false.
  Fd open_or_make(const std::string& name, u64 size, const std::function<bool(const Fd&)>& fill);
  // The new entry is empty, and is locked for as long as the result is open.
  Fd begin_jit_file(const JitFileId& id, const Origin& origin);
  void add_to_jit_file(const Fd& file, Bytes bytes);
  void remove_jit_file(const JitFileId& id, const Origin& origin) const;

  // A file without a build id can be rewritten during a recording. This says which contents the
  // maps of `inode` had from time `since` on: those that go with `status`, or none that were seen.
  void note_version(const Inode& inode, const Origin& origin, u64 since,
                    const std::optional<struct stat>& status) const;
  // Files with one build id can differ too. This says which was at the path from `since` on.
  void note_build(const ObjectId& id, const Origin& origin, u64 since,
                  const struct stat& status) const;

 private:
  class Draft;

  std::string path_of(std::string_view name) const;
  std::optional<std::string> existing(std::string_view name) const;
  void create_folder() const;
  std::string build_at(const ObjectId& id, const Origin& origin,
                       std::optional<u64> mapped_at) const;
  void append_to_list(const std::string& name, const std::string& line) const;
  void link_from_id(const BuildId& id, const std::string& name);
  void make_room(Newcomer newcomer);

  std::string folder_;
  u64 capacity_;
  std::optional<u64> used_;      // an estimate, once the folder has been listed
  HashSet<std::string> in_use_;  // what this recording has kept
};

}  // namespace perfpipe::objects
