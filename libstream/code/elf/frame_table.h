// The entries of .eh_frame and .debug_frame, as section 6.4.1 of DWARF 5 and the Linux Standard
// Base lay them out. A frame description entry (FDE) covers one function, or a part of one that the
// compiler has split off. It refers to a common information entry (CIE) for what many share.
#pragma once

#include <optional>
#include <vector>

#include "base/cursor.h"
#include "code/elf/file.h"

namespace perfpipe::elf {

// Cursors over instructions count their offsets in addresses, since operands may be relative.
struct Cie {
  u64 code_alignment = 0;
  i64 data_alignment = 0;
  u64 return_column = 0;
  u8 pointer_encoding = 0;  // DW_EH_PE_*
  u8 word_size = 0;
  bool has_augmentation_data = false;
  bool is_signal_frame = false;
  Cursor instructions{{}};

  u64 take_pointer(Cursor& cursor) const;
};

struct Fde {
  CodeRange code;
  Cie cie;
  Cursor instructions;
};

struct FrameSection {
  enum class Kind : u8 { kEhFrame, kDebugFrame };

  Kind kind = Kind::kEhFrame;
  Bytes bytes;
  u64 address = 0;
  std::endian order = std::endian::native;
  u8 word_size = 8;
};

// This finds FDEs by address. With the linker's index, .eh_frame_hdr, it reads only those that are
// asked for. They survive stripping, so they also tell where functions lie without symbols.
class FrameTable {
 public:
  // A section without an index is read through once. Its bytes must outlive the table.
  explicit FrameTable(const FrameSection& section);
  static FrameTable of_eh_frame(const File& file);

  // An entry that is corrupt counts as missing.
  std::optional<Fde> find(ElfAddress address) const;
  // This is the first address above `address` at which an FDE starts.
  std::optional<ElfAddress> next_start(ElfAddress address) const;

 private:
  struct Entry {
    u64 start;
    u64 offset;  // of the FDE, in the section
  };

  FrameTable() = default;
  bool use_linkers_index(const File& file);
  size_t size() const;
  Entry entry(size_t index) const;
  size_t count_up_to(ElfAddress address) const;

  FrameSection section_;
  u64 index_address_ = 0;
  Bytes index_;  // sorted pairs of distances from index_address_: to a function, and to its FDE
  std::vector<Entry> listed_;  // sorted; for a section without an index
};

}  // namespace perfpipe::elf
