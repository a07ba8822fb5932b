#include "code/elf/debug_sections.h"

#include <elfutils/libdw.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <gelf.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/cursor.h"
#include "base/hash.h"
#include "base/pages.h"

namespace perfpipe::elf {
namespace {

// Larger sections are inflated into a file, so that only the pages read are resident.
constexpr u64 kMaxSizeInMemory = u64{16} << 20;
constexpr u64 kMaxSectionSize = u64{16} << 30;
constexpr u32 kCompressZstd = 2;  // ELFCOMPRESS_ZSTD, which older <elf.h> lack

// The name is what follows ".debug_" or ".zdebug_", and is empty for other sections.
std::string_view dwarf_name(std::string_view name) {
  for (const std::string_view prefix : {".debug_", ".zdebug_"}) {
    if (name.starts_with(prefix)) return name.substr(prefix.size());
  }
  return {};
}

std::optional<DwarfUse> first_use_of(std::string_view name) {
  if (name == "line") return DwarfUse::kLines;
  if (name == "loc" || name == "loclists") return DwarfUse::kTypes;
  for (const char* needed : {"abbrev", "addr", "aranges", "info", "line_str", "ranges", "rnglists",
                             "str", "str_offsets", "types"}) {
    if (name == needed) return DwarfUse::kScopes;
  }
  return std::nullopt;
}

bool is_compressed(const Section& section) {
  return (section.flags & SHF_COMPRESSED) != 0 || section.name.starts_with(".zdebug_");
}

struct CompressionHeader {
  Codec codec;
  u64 size;
  Bytes input;
};

std::optional<CompressionHeader> compression_header(const File& file, const Section& section) {
  const bool is_gnu = (section.flags & SHF_COMPRESSED) == 0;
  const bool is_wide = !is_gnu && file.word_size() == 8;
  if (section.bytes.size() < (is_wide ? sizeof(Elf64_Chdr) : sizeof(Elf32_Chdr))) return {};
  Cursor cursor(section.bytes, is_gnu ? std::endian::big : file.byte_order());
  if (is_gnu) {
    if (cursor.take(4, "magic") != "ZLIB") return {};
    const u64 size = cursor.read<u64>("size");
    return CompressionHeader{Codec::kZlib, size, cursor.rest()};
  }
  const u32 type = cursor.read<u32>("ch_type");
  if (type != ELFCOMPRESS_ZLIB && type != kCompressZstd) return {};
  if (is_wide) cursor.take(4, "ch_reserved");
  const u64 size = is_wide ? cursor.read<u64>("ch_size") : cursor.read<u32>("ch_size");
  cursor.take(file.word_size(), "ch_addralign");
  return CompressionHeader{type == kCompressZstd ? Codec::kZstd : Codec::kZlib, size,
                           cursor.rest()};
}

// This changes libelf's copy of a section header, not the file.
Elf_Scn* present_as(const File& file, const Section& section, u32 type) {
  Elf_Scn* scn = elf_getscn(file.handle(), section.index);
  GElf_Shdr header;
  if (gelf_getshdr(scn, &header) == nullptr) return nullptr;
  header.sh_type = type;
  header.sh_flags &= ~u64{SHF_COMPRESSED};
  return gelf_update_shdr(scn, &header) != 0 ? scn : nullptr;
}

Fd unlinked_file() {
  const char* folder = std::getenv("TMPDIR");
  return Fd(::open(folder != nullptr ? folder : "/tmp", O_TMPFILE | O_RDWR | O_CLOEXEC, 0600));
}

}  // namespace

Bytes plain_contents(const File& file, const Section& section, std::string& buffer) {
  if (!is_compressed(section)) return section.bytes;
  const auto header = compression_header(file, section);
  const bool whole = header && decompress(header->codec, header->input, [&](Bytes part) {
                       return buffer.append(part).size() <= std::min(header->size, kMaxSectionSize);
                     });
  return whole ? buffer : Bytes();
}

void DebugSections::Unmap::operator()(char* start) const { munmap(start, size); }

std::unique_ptr<DebugSections> DebugSections::open(const File& file, bool is_mapped) {
  std::unique_ptr<DebugSections> sections(new DebugSections(is_mapped));
  bool has_dwarf = false;
  for (const Section& section : file.sections()) {
    // libdw would follow this link without checking which file it leads to.
    if (section.name == ".gnu_debugaltlink") present_as(file, section, SHT_NOBITS);
    const std::string_view name = dwarf_name(section.name);
    if (name.empty()) continue;
    const std::optional<DwarfUse> use = first_use_of(name);
    if (!use || (is_compressed(section) && !sections->defer(file, section, name, *use))) {
      present_as(file, section, SHT_NOBITS);
      continue;
    }
    has_dwarf = true;
    if (name == "info" && !is_compressed(section) && is_mapped)
      sections->evictable_info_ = section.bytes;
  }
  if (has_dwarf) sections->dwarf_ = dwarf_begin_elf(file.handle(), DWARF_C_READ, nullptr);
  return sections->dwarf_ != nullptr ? std::move(sections) : nullptr;
}

DebugSections::~DebugSections() { dwarf_end(dwarf_); }

bool DebugSections::defer(const File& file, const Section& section, std::string_view name,
                          DwarfUse use) {
  const auto header = compression_header(file, section);
  if (!header || header->size > kMaxSectionSize) return false;
  Elf_Data* data = elf_getdata(present_as(file, section, SHT_PROGBITS), nullptr);
  if (data == nullptr) return false;
  // A zero byte follows the section, so that its last string ends even if it is corrupt.
  void* start = mmap(nullptr, header->size + 1, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) return false;
  data->d_buf = start;
  data->d_size = header->size;
  compressed_.push_back({name,
                         use,
                         header->codec,
                         header->input,
                         header->size,
                         {static_cast<char*>(start), Unmap{header->size + 1}}});
  return true;
}

Dwarf* DebugSections::load(DwarfUse use) {
  for (Compressed& compressed : compressed_) {
    if (compressed.first_use > use) continue;
    if (compressed.state == Compressed::State::kWaiting) {
      compressed.state =
          inflate(compressed) ? Compressed::State::kInflated : Compressed::State::kCorrupt;
    }
    if (compressed.state == Compressed::State::kCorrupt) return nullptr;
  }
  return dwarf_;
}

bool DebugSections::inflate(Compressed& compressed) {
  // Where TMPDIR has no room, memory has to do.
  const bool is_whole = (compressed.size > kMaxSizeInMemory && inflate_to_file(compressed)) ||
                        inflate_to_memory(compressed);
  if (is_mapped_) evict_pages(compressed.input);
  return is_whole;
}

bool DebugSections::inflate_to_memory(Compressed& compressed) {
  char* const output = compressed.output.get();
  // One call costs less than a fault for each page.
  if (compressed.size <= kMaxSizeInMemory) madvise(output, compressed.size, MADV_POPULATE_WRITE);
  u64 done = 0;
  const bool whole = decompress(compressed.codec, compressed.input, [&](Bytes part) {
    if (part.size() > compressed.size - done) return false;
    done += part.copy(output + done, part.size());
    return true;
  });
  return whole && done == compressed.size;
}

// A build id would not do as a name, since tools such as dwz change DWARF and leave the id alone.
std::string DebugSections::name_by_contents(const Compressed& compressed) const {
  std::string prints;
  for (size_t at = 0; at < compressed.input.size(); at += kMaxSizeInMemory) {
    const Bytes part = compressed.input.substr(at, kMaxSizeInMemory);
    const Fingerprint print = Fingerprint::of(part);
    prints += bytes_of(&print);
    if (is_mapped_) evict_pages(part);
  }
  const auto [low, high] = Fingerprint::of(prints);
  return fmt::format("{:016x}{:016x}.debug_{}", high, low, compressed.name);
}

bool DebugSections::inflate_to_file(Compressed& compressed) {
  const auto fill = [&](const Fd& file) {
    u64 done = 0;
    const bool whole = decompress(compressed.codec, compressed.input, [&](Bytes part) {
      done += part.size();
      if (is_mapped_ && done % kMaxSizeInMemory < part.size()) evict_pages(compressed.input);
      return done <= compressed.size && write_all(file.get(), part);
    });
    return whole && done == compressed.size;
  };
  Fd file;
  if (open_kept_ != nullptr) file = open_kept_(name_by_contents(compressed), compressed.size, fill);
  if (!file || static_cast<u64>(file.status().st_size) != compressed.size) {
    file = unlinked_file();
    if (!file || !fill(file)) return false;
  }
  char* const output = compressed.output.get();
  if (mmap(output, compressed.size, PROT_READ, MAP_PRIVATE | MAP_FIXED, file.get(), 0) != output) {
    return false;
  }
  if (compressed.name == "info") evictable_info_ = {output, compressed.size};
  return true;
}

void DebugSections::evict_info() const { evict_pages(evictable_info_); }

}  // namespace perfpipe::elf
