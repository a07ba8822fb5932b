#pragma once

#include <bit>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/build_id.h"
#include "base/fd.h"

struct Elf;
struct Dwarf;

namespace perfpipe::elf {

class DebugSections;

struct Section {
  std::string_view name;
  u32 index = 0;
  u32 type = 0;  // SHT_*
  u32 link = 0;
  u64 flags = 0;  // SHF_*
  u64 address = 0;
  u64 size = 0;
  Bytes bytes;  // as stored, so perhaps compressed; empty if the file does not hold them

  bool is_code() const;
  bool holds(u64 at) const { return at - address < size; }
};

// What DWARF is wanted for. Each use includes those before it, and inflates only its own sections.
enum class DwarfUse : u8 { kFrames, kScopes, kLines, kTypes };

// One ELF image. libelf and libdw have no locks, so one thread at a time may use it.
//
// A kernel module has no addresses of its own. Its code is laid out from 0 as the kernel does it,
// so an address is the distance from the start of the module's map.
class File {
 public:
  // Null if it is not ELF, or is too broken to use. The descriptor is not kept.
  static std::unique_ptr<File> open(Fd fd, std::string path);
  static std::unique_ptr<File> from_image(std::string image, std::string name);
  ~File();

  const std::string& path() const { return path_; }
  const BuildId& build_id() const { return build_id_; }
  u16 machine() const { return machine_; }  // EM_*
  std::endian byte_order() const { return byte_order_; }
  size_t word_size() const { return word_size_; }
  bool is_relocatable() const { return is_relocatable_; }
  Bytes image() const { return image_; }

  const std::vector<Section>& sections() const { return sections_; }
  // Null unless the file holds the contents of such a section.
  const Section* section(std::string_view name) const;
  bool has_symtab() const { return section(".symtab") != nullptr; }
  bool has_debug_info() const;
  // A separate debug file describes code that it does not hold.
  bool is_debug_only() const { return is_debug_only_; }

  // Through the load segment that holds the offset.
  std::optional<ElfAddress> address_of(FileOffset offset) const;
  // The file's bytes from `address` to the end of its segment; empty if there are none.
  Bytes bytes_at(ElfAddress address) const;

  Elf* handle() const { return elf_; }
  // With compressed sections and dwz's shared file in place. Null if none.
  Dwarf* dwarf(DwarfUse use = DwarfUse::kTypes);
  // The file that dwz moved common DWARF to. Set it before DIEs are read.
  void set_shared_file(std::unique_ptr<File> shared) { shared_ = std::move(shared); }
  const File* shared_file() const { return shared_.get(); }
  // Takes .debug_info out of resident memory. It stays readable, at the price of page faults.
  void evict_debug_info() const;

 private:
  struct Segment {
    u64 offset;
    u64 address;
    u64 size;
  };

  explicit File(std::string path);
  bool read_headers(bool is_mapped);
  void read_sections();
  void read_segments();
  void note_build_id(u64 offset, u64 size);
  Bytes part(u64 offset, u64 size) const;

  std::string path_;
  std::string owned_image_;
  Elf* elf_ = nullptr;
  Bytes image_;
  BuildId build_id_;
  u16 machine_ = 0;
  std::endian byte_order_ = std::endian::native;
  size_t word_size_ = 0;
  bool is_relocatable_ = false;
  bool is_debug_only_ = false;
  std::vector<Section> sections_;
  std::vector<Segment> segments_;
  std::unique_ptr<File> shared_;
  std::unique_ptr<DebugSections> debug_sections_;
};

}  // namespace perfpipe::elf
