#include "base/build_id.h"

#include <elf.h>

#include "base/text.h"

namespace perfpipe {
namespace {

Bytes significant_part(Bytes id) {
  id = id.substr(0, BuildId::kRecordedSize);
  return id.substr(0, id.find_last_not_of('\0') + 1);
}

size_t padded_to_word(size_t size) { return (size + 3) & ~size_t{3}; }

}  // namespace

std::optional<BuildId> BuildId::from_hex(std::string_view digits) {
  const auto bytes = perfpipe::from_hex(digits);
  return bytes ? std::optional(BuildId(*bytes)) : std::nullopt;
}

BuildId BuildId::from_notes(Bytes notes) {
  constexpr Bytes kOwner(ELF_NOTE_GNU, sizeof ELF_NOTE_GNU);
  while (notes.size() >= sizeof(Elf64_Nhdr)) {
    const auto note = load<Elf64_Nhdr>(notes.data());
    const size_t contents = sizeof note + padded_to_word(note.n_namesz);
    if (contents + note.n_descsz > notes.size()) break;
    if (note.n_type == NT_GNU_BUILD_ID && notes.substr(sizeof note, note.n_namesz) == kOwner) {
      return BuildId(notes.substr(contents, note.n_descsz));
    }
    notes.remove_prefix(std::min(notes.size(), contents + padded_to_word(note.n_descsz)));
  }
  return {};
}

std::string BuildId::hex() const { return to_hex(bytes_); }

bool BuildId::matches(const BuildId& other) const {
  const Bytes part = significant_part(bytes_);
  return !part.empty() && part == significant_part(other.bytes_);
}

}  // namespace perfpipe
