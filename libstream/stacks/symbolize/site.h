#pragma once

#include <vector>

#include "base/arena.h"
#include "base/hash.h"
#include "base/stable_vector.h"
#include "code/objects/binary.h"
#include "event/frame.h"
#include "stacks/unwind/unwinder.h"

namespace perfpipe::symbolize {

// What a source of symbols says about a frame. Its text must last as long as the frame.
struct Naming {
  objects::Description description;
  u64 off = 0;
  std::string_view why;  // if there is no name
  bool verified = true;

  static Naming of_symbol(std::string_view name, u64 off, bool verified);
  static Naming failed(std::string_view why) { return {{}, 0, why}; }
};

// Asks a binary about a frame, whose lookup address is `address`.
Naming name_in(objects::Binary& binary, ElfAddress address, bool interrupted,
               const objects::NameStyle& style, bool verified);

// Names frames by their `dso_off`, so the same for a new sample as for one from psym's own output.
class SymbolSource {
 public:
  virtual ~SymbolSource() = default;
  virtual Naming name(const Frame& frame) = 0;
};

// What a function means for the end of a stack.
enum class Role : u8 { kOrdinary, kUnnamed, kMain, kStartUp };

class Image;

// What every sample that reaches a site looks at. It shares a cache line with the frame's id.
struct alignas(64) SiteState : unwind::Rule {
  SymbolSource* pending = nullptr;  // who will name it; null once that is settled
  u64 hits = 0;
  u64 chains_broken = 0;                     // by its lack of a frame pointer
  std::vector<const Frame*> inlined_frames;  // innermost first
  bool lacks_frame_pointer = false;
  bool enters_interrupt = false;  // the next frame out was interrupted by it
  bool unverified = false;
  std::optional<Role> role;
};

// A physical frame, and all that has been worked out about it.
struct Site : SiteState, Frame {
  Image* image = nullptr;
  FileOffset lookup_offset{};  // in the image

  // Between psym's first stage and its last, every rule and every frame is a site.
  static const Site& of(const unwind::Step& step) { return static_cast<const Site&>(*step.rule); }
  static Site& of(const StackEntry& entry) {
    return const_cast<Site&>(static_cast<const Site&>(*entry.frame));
  }
};

// Owns every site and frame. A site is made when a sample first reaches it, and named only when it
// is first written, which lets symbol tables load meanwhile.
class SiteTable {
 public:
  explicit SiteTable(bool ids_on_all_frames) : ids_on_all_frames_(ids_on_all_frames) {}

  Site& add(const Frame& frame, SymbolSource* source = nullptr);
  Site& add_unnamed(std::string_view why, bool interrupted);
  const StableVector<Site>& all() const { return sites_; }

  // Copies that last as long as the frames.
  const ObjectId& keep(const ObjectId& object);
  std::string_view keep(std::string_view text) { return texts_.copy(text); }

  // Completes the site's frame, and adds those of inlined functions.
  void apply(Site& site, const Naming& naming);

 private:
  u32 next_id() const { return static_cast<u32>(sites_.size() + inlined_.size()); }

  bool ids_on_all_frames_;
  StableVector<Site> sites_;
  StableVector<Frame> inlined_;
  Arena texts_;
  StringMap<std::unique_ptr<const ObjectId>> objects_;
  HashMap<const ObjectId*, const ObjectId*> without_identity_;
};

// The frame of an offset in an object that outlives it, yet to be named.
Frame frame_at(const ObjectId& object, u64 offset, bool interrupted);
// The offset at which to look a frame up.
u64 lookup_offset(const Frame& frame);

// A table by address, in which an interrupted address and a return address differ.
template <class Table>
struct ByInterruption {
  Table tables[2];

  Table& operator[](bool interrupted) { return tables[interrupted ? 1 : 0]; }
};

}  // namespace perfpipe::symbolize
