#include "code/elf/debug_link.h"

#include <isa-l/crc.h>

#include "base/cursor.h"
#include "base/error.h"
#include "code/elf/compression.h"

namespace perfpipe::elf {
namespace {

// Both ends of a DWARF 5 link have this section, with the same checksum.
std::optional<SharedLink> supplementary_link(const File& file, bool at_target) try {
  const Section* section = file.section(".debug_sup");
  if (section == nullptr) return std::nullopt;
  Cursor cursor(section->bytes);
  cursor.take(2, "version");
  if ((cursor.read<u8>("is_supplementary") != 0) != at_target) return std::nullopt;
  const std::string_view path = cursor.c_string("sup_filename");
  const u8 size = cursor.read<u8>("sup_checksum_len");
  return SharedLink{path, BuildId(cursor.take(size, "sup_checksum"))};
} catch (const Malformed&) {
  return std::nullopt;
}

}  // namespace

std::optional<DebugLink> DebugLink::in(const File& file) try {
  const Section* section = file.section(".gnu_debuglink");
  if (section == nullptr) return std::nullopt;
  Cursor cursor(section->bytes, file.byte_order());
  const std::string_view name = cursor.c_string("name");
  cursor.take(-cursor.offset() % 4, "padding");
  return DebugLink{name, cursor.read<u32>("crc")};
} catch (const Malformed&) {
  return std::nullopt;
}

bool DebugLink::has_same_crc(const File& target) const {
  const Bytes image = target.image();
  return crc32_gzip_refl(0, reinterpret_cast<const u8*>(image.data()), image.size()) == crc;
}

std::optional<SharedLink> SharedLink::in(const File& file) {
  const Section* section = file.section(".gnu_debugaltlink");
  if (section == nullptr) return supplementary_link(file, false);
  const size_t end = section->bytes.find('\0');
  if (end == Bytes::npos) return std::nullopt;
  return SharedLink{section->bytes.substr(0, end), BuildId(section->bytes.substr(end + 1))};
}

bool SharedLink::leads_to(const File& target) const {
  const auto other_end = supplementary_link(target, true);
  return id.matches(other_end ? other_end->id : target.build_id());
}

std::unique_ptr<File> open_mini_debug_info(const File& file) {
  const Section* section = file.section(".gnu_debugdata");
  if (section == nullptr) return nullptr;
  auto image = decompress_image(Codec::kXz, section->bytes);
  return image ? File::from_image(std::move(*image), file.path()) : nullptr;
}

}  // namespace perfpipe::elf
