#pragma once

#include <memory>
#include <vector>

#include "code/elf/compression.h"
#include "code/elf/file.h"

namespace perfpipe::elf {

// A section's bytes, inflated into the empty `buffer` if need be. They are empty if it is corrupt.
Bytes plain_contents(const File& file, const Section& section, std::string& buffer);

// Left alone, libdw inflates every compressed section at once, and knows no zstd. So this shows it
// plain sections of the final size, which are only reserved addresses until a use calls for them.
class DebugSections {
 public:
  // The result is null if there is no DWARF. The file's descriptor must still be open, because
  // libdw learns from it where to look for .dwo files.
  static std::unique_ptr<DebugSections> open(const File& file, bool is_mapped);
  ~DebugSections();

  // The result is null if a section that this use needs is corrupt.
  Dwarf* load(DwarfUse use);
  void keep_with(OpenKept open_kept) { open_kept_ = open_kept; }
  void evict_info() const;

 private:
  struct Unmap {
    size_t size;
    void operator()(char* start) const;
  };

  struct Compressed {
    enum class State : u8 { kWaiting, kInflated, kCorrupt };

    std::string_view name;
    DwarfUse first_use;
    Codec codec;
    Bytes input;
    u64 size;
    std::unique_ptr<char, Unmap> output;
    State state = State::kWaiting;
  };

  explicit DebugSections(bool is_mapped) : is_mapped_(is_mapped) {}
  bool defer(const File& file, const Section& section, std::string_view name, DwarfUse use);
  bool inflate(Compressed& compressed);
  static bool inflate_to_memory(Compressed& compressed);
  bool inflate_to_file(Compressed& compressed);
  std::string name_by_contents(const Compressed& compressed) const;

  bool is_mapped_;
  OpenKept open_kept_ = nullptr;
  std::vector<Compressed> compressed_;
  Bytes evictable_info_;
  Dwarf* dwarf_ = nullptr;
};

}  // namespace perfpipe::elf
