#include "code/elf/file.h"

#include <elfutils/libdw.h>
#include <gelf.h>

#include <algorithm>
#include <ctime>

#include "base/clock.h"
#include "base/pages.h"
#include "code/elf/archive.h"
#include "code/elf/debug_sections.h"

namespace perfpipe::elf {
namespace {

// A mapping is of no use once its file is overwritten. So what was built lately, and may well be
// copied over while a live pipeline runs, is read instead.
bool may_be_rewritten(const struct stat& status) {
  constexpr off_t kMaxSizeToRead = off_t{16} << 20;
  constexpr time_t kDay = time_t{24} * 60 * 60;
  return status.st_size <= kMaxSizeToRead && std::time(nullptr) - status.st_mtime < kDay;
}

// This rounds `least` up until it is congruent to `like`.
u64 next_congruent(u64 least, u64 like, u64 alignment) {
  return alignment == 0 ? least : least + (like - least) % alignment;
}

}  // namespace

bool Section::is_code() const { return (flags & SHF_EXECINSTR) != 0 && (flags & SHF_ALLOC) != 0; }

File::File(std::string path) : path_(std::move(path)) { elf_version(EV_CURRENT); }

File::~File() {
  debug_sections_.reset();
  elf_end(elf_);
}

std::unique_ptr<File> File::open(Fd fd, std::string path) {
  if (!fd) return nullptr;
  std::unique_ptr<File> file(new File(std::move(path)));
  const struct stat status = fd.status();
  file->modified_at_ = nanoseconds(status.st_mtim);
  const bool is_mapped = !may_be_rewritten(status);
  if (is_mapped) file->watch_ = {fd, FileWatch::Growth::kIsChange, file->path_};
  file->elf_ = elf_begin(fd.get(), is_mapped ? ELF_C_READ_MMAP : ELF_C_READ, nullptr);
  if (!file->read_headers(is_mapped) || !is_same_version(status, fd.status())) return nullptr;
  elf_cntl(file->elf_, ELF_C_FDDONE);
  return file;
}

std::unique_ptr<File> File::from_image(std::string image, std::string name) {
  std::unique_ptr<File> file(new File(std::move(name)));
  file->owned_image_ = std::move(image);
  file->elf_ = elf_memory(file->owned_image_.data(), file->owned_image_.size());
  return file->read_headers(false) ? std::move(file) : nullptr;
}

std::unique_ptr<File> File::open_member(const Fd& archive, std::string path, FileOffset offset) {
  std::optional<Member> member = member_around(archive, offset);
  std::unique_ptr<File> file =
      member ? from_image(std::move(member->image), std::move(path)) : nullptr;
  if (file) file->start_in_archive_ = member->start;
  return file;
}

bool File::has_changed() const {
  return (owned_image_.empty() && watch_.poll(image_)) || (shared_ && shared_->has_changed()) ||
         std::ranges::any_of(packages_, &File::has_changed);
}

bool File::read_headers(bool is_mapped) {
  GElf_Ehdr header;
  if (elf_kind(elf_) != ELF_K_ELF || gelf_getehdr(elf_, &header) == nullptr) return false;
  size_t size = 0;
  const char* start = elf_rawfile(elf_, &size);
  if (start == nullptr) return false;
  image_ = {start, size};
  is_mapped_ = is_mapped;
  // The section table comes last, so this tells a file that was cut short.
  if (header.e_shnum != 0 &&
      part(header.e_shoff, u64{header.e_shnum} * header.e_shentsize).empty()) {
    return false;
  }
  machine_ = header.e_machine;
  byte_order_ = header.e_ident[EI_DATA] == ELFDATA2MSB ? std::endian::big : std::endian::little;
  word_size_ = header.e_ident[EI_CLASS] == ELFCLASS32 ? 4 : 8;
  is_relocatable_ = header.e_type == ET_REL;
  read_sections();
  read_segments();
  // DWARF that awaits relocation cannot be read as it stands.
  const bool is_linked =
      section(".rela.debug_info") == nullptr && section(".rel.debug_info") == nullptr;
  if (is_linked || !is_relocatable_) debug_sections_ = DebugSections::open(*this, is_mapped);
  return true;
}

void File::read_sections() {
  size_t names = 0;
  if (elf_getshdrstrndx(elf_, &names) != 0) return;
  sections_.emplace_back();
  u64 module_size = 0;
  for (Elf_Scn* scn = elf_nextscn(elf_, nullptr); scn != nullptr; scn = elf_nextscn(elf_, scn)) {
    GElf_Shdr header;
    if (gelf_getshdr(scn, &header) == nullptr) break;
    const char* name = elf_strptr(elf_, names, header.sh_name);
    const bool is_stored = header.sh_type != SHT_NOBITS;
    Section section{.name = name != nullptr ? name : "",
                    .index = static_cast<u32>(sections_.size()),
                    .type = header.sh_type,
                    .link = header.sh_link,
                    .flags = header.sh_flags,
                    .address = header.sh_addr,
                    .size = header.sh_size,
                    .bytes = is_stored ? part(header.sh_offset, header.sh_size) : Bytes()};
    if (section.name == ".text") is_debug_only_ = !is_stored;
    if (section.type == SHT_NOTE) note_build_id(header.sh_offset, header.sh_size);
    if (is_relocatable_ && section.is_code() && !section.name.starts_with(".init")) {
      section.address = next_congruent(module_size, 0, header.sh_addralign);
      module_size = section.address + section.size;
    } else if (is_relocatable_) {
      section.flags &= ~u64{SHF_ALLOC};
    }
    sections_.push_back(section);
  }
}

void File::read_segments() {
  size_t count = 0;
  if (elf_getphdrnum(elf_, &count) != 0) return;
  // A debug file's offsets are not those of the binary. But linkers put each segment at the first
  // offset that suits its address, which can be replayed until one has a tail that is not stored.
  u64 replayed_end = 0;
  bool can_replay = true;
  for (size_t i = 0; i < count; ++i) {
    GElf_Phdr header;
    if (gelf_getphdr(elf_, static_cast<int>(i), &header) == nullptr) break;
    if (header.p_type == PT_NOTE && !is_debug_only_) {
      note_build_id(header.p_offset, header.p_filesz);
    }
    if (header.p_type == PT_GNU_EH_FRAME) eh_frame_header_ = ElfAddress{header.p_vaddr};
    if (header.p_type != PT_LOAD) continue;
    if (!is_debug_only_) {
      segments_.push_back({header.p_offset, header.p_vaddr, header.p_filesz});
    } else if (can_replay) {
      const u64 offset = next_congruent(replayed_end, header.p_vaddr, header.p_align);
      segments_.push_back({offset, header.p_vaddr, header.p_memsz});
      replayed_end = offset + header.p_memsz;
      can_replay = (header.p_flags & PF_W) == 0;
    }
  }
}

void File::note_build_id(u64 offset, u64 size) {
  if (!build_id_.empty() || part(offset, size).empty()) return;
  const Elf_Data* notes = elf_getdata_rawchunk(elf_, static_cast<i64>(offset), size, ELF_T_NHDR);
  if (notes == nullptr) return;
  build_id_ = BuildId::from_notes({static_cast<const char*>(notes->d_buf), notes->d_size});
}

Bytes File::part(u64 offset, u64 size) const {
  if (offset > image_.size() || size > image_.size() - offset) return {};
  return image_.substr(offset, size);
}

const Section* File::section(std::string_view name) const {
  const auto found = std::find_if(sections_.begin(), sections_.end(), [name](const Section& each) {
    return each.name == name && !each.bytes.empty();
  });
  return found == sections_.end() ? nullptr : &*found;
}

Bytes File::contents(std::string_view section_name) const {
  const Section* found = section(section_name);
  return found != nullptr ? found->bytes : Bytes();
}

bool File::has_same_text(const File& other) const {
  const auto ours = std::ranges::find(sections_, ".text", &Section::name);
  const auto theirs = std::ranges::find(other.sections_, ".text", &Section::name);
  if (ours == sections_.end() || theirs == other.sections_.end()) return true;
  return ours->address == theirs->address && ours->size == theirs->size &&
         (ours->bytes.empty() || theirs->bytes.empty() || ours->bytes == theirs->bytes);
}

bool File::has_debug_info() const {
  return section(".debug_info") != nullptr || section(".zdebug_info") != nullptr;
}

std::optional<ElfAddress> File::address_of(FileOffset offset) const {
  if (is_relocatable_) return ElfAddress{static_cast<u64>(offset)};
  for (const Segment& segment : segments_) {
    const u64 distance = static_cast<u64>(offset) - start_in_archive_ - segment.offset;
    if (distance < segment.size) return ElfAddress{segment.address + distance};
  }
  return std::nullopt;
}

std::optional<FileOffset> File::offset_of(ElfAddress address) const {
  for (const Segment& segment : segments_) {
    const u64 distance = static_cast<u64>(address) - segment.address;
    if (distance < segment.size) return FileOffset{start_in_archive_ + segment.offset + distance};
  }
  return std::nullopt;
}

Bytes File::bytes_at(ElfAddress address) const {
  if (is_debug_only_) return {};
  for (const Segment& segment : segments_) {
    const u64 distance = static_cast<u64>(address) - segment.address;
    if (distance < segment.size) return part(segment.offset + distance, segment.size - distance);
  }
  return {};
}

Dwarf* File::dwarf(DwarfUse use) {
  Dwarf* dwarf = debug_sections_ ? debug_sections_->load(use) : nullptr;
  if (dwarf != nullptr && shared_) {
    if (Dwarf* shared = shared_->dwarf(use)) dwarf_setalt(dwarf, shared);
  }
  return dwarf;
}

void File::keep_inflated_sections(OpenKept open_kept) {
  if (debug_sections_) debug_sections_->keep_with(open_kept);
  if (shared_) shared_->keep_inflated_sections(open_kept);
}

void File::evict() const {
  if (is_mapped_) evict_pages(image_);
}

void File::evict_debug_info() const {
  if (debug_sections_) debug_sections_->evict_info();
}

}  // namespace perfpipe::elf
