#pragma once

#include <map>
#include <memory>

#include "base/arena.h"
#include "code/jit/lists.h"
#include "stacks/sites/generated_code.h"
#include "stacks/sites/library.h"
#include "stacks/track/image.h"
#include "stacks/unwind/unwinder.h"

namespace perfpipe::track {

// From the addresses of generated code to sites.
class JitSpace {
 public:
  JitSpace(const Origin& origin, sites::Library& library, sites::SiteTable& sites);

  // `processes` must have seen the record already.
  void note(const Record& record, process::Table& processes);

  const std::shared_ptr<jit::Life>& life_of(i32 pid) const { return lives_.find(pid); }
  jit::Lists& lists_of(jit::Life& life) { return jit::Lists::of(life, search_); }
  // Until this is called with null, all addresses are of this life rather than the latest.
  void pin(jit::Life* life) { pinned_ = life; }

  SiteId site_at(const process::Process& process, const ObjectId& memory,
                 unwind::CodeAddress address, std::optional<u64> time);
  // Whether a list may name an address that lies in a file.
  bool may_have_generated(i32 pid, Address address) const;
  // This is for an address in a file that has no names of its own.
  std::optional<SiteId> listed_site_at(const process::Process& process, unwind::CodeAddress address,
                                       std::optional<u64> time);

 private:
  jit::Life& life_at_hand(const process::Process& process);
  jit::Match find(jit::Life& life, unwind::CodeAddress address, std::optional<u64> time);
  Image& image_of(const jit::Match& match);
  Image& unnamed_image(jit::Life& life, const ObjectId& memory, std::string_view why);
  sites::GeneratedRules::Habits habits_of(jit::Life& life);

  sites::SiteTable& sites_;
  const objects::NameStyle& style_;
  jit::Search search_;
  jit::Lives lives_;
  jit::Life* pinned_ = nullptr;
  std::optional<bool> command_preserves_frame_pointers_;  // if the recorder started a JVM itself
  bool has_asked_for_lists_ = false;

  Arena names_;
  StableVector<Image> named_;  // by the numbers that are noted in the lists
  std::map<std::tuple<const ObjectId*, std::string_view, runtimes::Frames, std::optional<bool>>,
           Image>
      unnamed_;
};

}  // namespace perfpipe::track
