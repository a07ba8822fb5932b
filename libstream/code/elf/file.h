#pragma once

#include <bit>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/build_id.h"
#include "base/file_watch.h"

struct Elf;
struct Dwarf;

namespace perfpipe::elf {

class DebugSections;

struct CodeRange {
  ElfAddress begin{};
  ElfAddress end{};

  bool contains(ElfAddress address) const { return begin <= address && address < end; }
};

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

// Callers say what they want DWARF for, so that only the sections for that are inflated. Each use
// includes those before it.
enum class DwarfUse : u8 { kScopes, kLines, kTypes };

// This opens a file that outlasts the run, and has `fill` write it if it is new. It may fail.
using OpenKept = Fd (*)(const std::string& name, u64 size,
                        const std::function<bool(const Fd&)>& fill);

// A File is one ELF image. libelf and libdw have no locks, so one thread at a time may use it.
//
// A kernel module has no addresses of its own. Its code is laid out from 0 as the kernel does it,
// so an address is the distance from the start of the module's map.
class File {
 public:
  // The result is null if the file is not ELF or is too broken to use. `fd` is not kept.
  static std::unique_ptr<File> open(Fd fd, std::string path);
  static std::unique_ptr<File> from_image(std::string image, std::string name);
  // This finds the library that is stored, uncompressed, around `offset` of an archive of any kind.
  // Its file offsets are the archive's, as those of its maps are.
  static std::unique_ptr<File> open_member(const Fd& archive, std::string path, FileOffset offset);
  ~File();

  // What was read from a file counts only if this is false afterwards. It is cheap.
  bool has_changed() const;
  bool is_member() const { return start_in_archive_ != 0; }
  bool holds(FileOffset offset) const {
    return static_cast<u64>(offset) - start_in_archive_ < image_.size();
  }

  const std::string& path() const { return path_; }
  // This is in nanoseconds, as it was when the file was opened. An image in memory has none.
  std::optional<u64> modified_at() const { return modified_at_; }
  const BuildId& build_id() const { return build_id_; }
  u16 machine() const { return machine_; }  // EM_*
  std::endian byte_order() const { return byte_order_; }
  size_t word_size() const { return word_size_; }
  bool is_relocatable() const { return is_relocatable_; }
  Bytes image() const { return image_; }

  const std::vector<Section>& sections() const { return sections_; }
  // A section whose contents are not in the file counts as missing, and gives null.
  const Section* section(std::string_view name) const;
  Bytes contents(std::string_view section_name) const;
  // A build id can be set by hand, so two programs may share one. Of a debug file's code, only the
  // place and size can be compared.
  bool has_same_text(const File& other) const;
  bool has_symtab() const { return section(".symtab") != nullptr; }
  bool has_debug_info() const;
  // A separate debug file describes code that it does not hold.
  bool is_debug_only() const { return is_debug_only_; }

  // The load segment that holds the offset decides its address.
  std::optional<ElfAddress> address_of(FileOffset offset) const;
  std::optional<FileOffset> offset_of(ElfAddress address) const;
  // The program headers give this, so it is known even without a section table.
  std::optional<ElfAddress> eh_frame_header() const { return eh_frame_header_; }
  // The bytes run to the end of the segment, and are empty if the file has none at `address`.
  Bytes bytes_at(ElfAddress address) const;

  Elf* handle() const { return elf_; }
  // Compressed sections and dwz's shared file are put in place first. Null means no DWARF.
  Dwarf* dwarf(DwarfUse use = DwarfUse::kTypes);
  // dwz moves common DWARF to a shared file, which must be set before any DIE is read.
  void set_shared_file(std::unique_ptr<File> shared) { shared_ = std::move(shared); }
  const File* shared_file() const { return shared_.get(); }
  // Packages (.dwp) hold the units of split DWARF. They may be of other builds.
  void set_packages(std::vector<std::unique_ptr<File>> files) { packages_ = std::move(files); }
  const std::vector<std::unique_ptr<File>>& packages() const { return packages_; }
  // Large compressed sections are then inflated only once, by the first run that needs them.
  void keep_inflated_sections(OpenKept open_kept);
  // .debug_info leaves resident memory, but stays readable at the price of page faults.
  void evict_debug_info() const;
  // So does the whole file, if it is mapped.
  void evict() const;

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
  std::optional<u64> modified_at_;
  std::string owned_image_;
  mutable FileWatch watch_;
  u64 start_in_archive_ = 0;
  Elf* elf_ = nullptr;
  Bytes image_;
  BuildId build_id_;
  u16 machine_ = 0;
  std::endian byte_order_ = std::endian::native;
  size_t word_size_ = 0;
  bool is_mapped_ = false;
  bool is_relocatable_ = false;
  bool is_debug_only_ = false;
  std::vector<Section> sections_;
  std::vector<Segment> segments_;
  std::optional<ElfAddress> eh_frame_header_;
  std::unique_ptr<File> shared_;
  std::vector<std::unique_ptr<File>> packages_;
  std::unique_ptr<DebugSections> debug_sections_;
};

}  // namespace perfpipe::elf
