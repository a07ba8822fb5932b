#include "record/stream/data_segments.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <memory>

#include "code/objects/identity.h"

namespace perfpipe::recorder {
namespace {

constexpr size_t kMostRememberedObjects = 4096;

u64 page_start(u64 address) { return address - address % getpagesize(); }

std::vector<GElf_Phdr> load_segments(const Fd& file) {
  constexpr int kMostHeaders = 64;
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_begin(file.get(), ELF_C_READ, nullptr),
                                                elf_end);
  std::vector<GElf_Phdr> segments;
  GElf_Phdr header;
  for (int index = 0; index < kMostHeaders && gelf_getphdr(elf.get(), index, &header); ++index) {
    if (header.p_type == PT_LOAD && header.p_filesz != 0) segments.push_back(header);
  }
  return segments;
}

}  // namespace

const std::vector<GElf_Phdr>& DataSegments::segments_of(const Mapping& code, i32 tid) {
  if (segments_.size() > kMostRememberedObjects) segments_.clear();
  const auto [entry, is_new] = segments_.try_emplace(code.object.key());
  if (!is_new) return entry->second;
  if (const auto file = objects::open_mapped_file(code, tid, std::nullopt)) {
    entry->second = load_segments(file->fd);
  }
  return entry->second;
}

std::vector<ProcMap> DataSegments::around(const Mapping& code, i32 tid) {
  if (code.object.kind() != ObjectKind::kFile) return {};
  const std::vector<GElf_Phdr>& segments = segments_of(code, tid);
  const auto mapped = std::ranges::find_if(segments, [&](const GElf_Phdr& segment) {
    return (segment.p_flags & PF_X) != 0 && page_start(segment.p_offset) == code.pgoff;
  });
  if (mapped == segments.end()) return {};
  const u64 bias = code.start - page_start(mapped->p_vaddr);
  std::vector<ProcMap> maps;
  for (const GElf_Phdr& segment : segments) {
    if ((segment.p_flags & PF_X) != 0) continue;
    Mapping data = code;
    data.executable = false;
    data.start = bias + page_start(segment.p_vaddr);
    data.size = page_start(segment.p_vaddr % getpagesize() + segment.p_filesz + getpagesize() - 1);
    data.pgoff = page_start(segment.p_offset);
    const u32 protection = PROT_READ | ((segment.p_flags & PF_W) != 0 ? PROT_WRITE : 0);
    maps.push_back({std::move(data), protection, MAP_PRIVATE});
  }
  return maps;
}

}  // namespace perfpipe::recorder
