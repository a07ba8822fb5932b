#pragma once

#include <optional>
#include <vector>

#include "base/cursor.h"
#include "code/elf/source_frame.h"
#include "code/elf/symbols.h"

namespace perfpipe::elf {

// .gopclntab, from which the Go runtime prints its own tracebacks. Stripping cannot remove it.
class GoTable {
 public:
  // Null unless `file` is a Go program with a layout that is known. It must outlive the table.
  static std::unique_ptr<GoTable> in(const File& file);

  std::optional<Symbol> find(ElfAddress address) const;
  // Innermost first, and ending with the physical function. Empty if no function holds the address.
  std::vector<SourceFrame> frames_at(ElfAddress address, bool with_lines) const;
  bool knows_inlines() const;
  // How far the function has moved the stack pointer, not counting the return address.
  std::optional<u32> frame_size(ElfAddress address) const;

 private:
  // By the release that brought each layout.
  enum class Layout : u8 { kGo2, kGo16, kGo18, kGo20 };

  struct Function {
    u64 start;
    u64 end;
    u64 fields;  // where its record goes on after the entry address, in functions_
  };

  GoTable(const File& file, Layout layout) : file_(&file), layout_(layout) {}
  static std::unique_ptr<GoTable> parse(const File& file, Bytes table, u64 address);
  void read_header(Bytes table, u64 address);
  void read_module_data(u64 table_address, u64 names_address);

  std::optional<Function> function_at(u64 address) const;
  u32 field(const Function& function, size_t index) const;
  std::optional<u32> value_at(const Function& function, u32 program, u64 address) const;
  Bytes inline_tree(const Function& function) const;
  void place(const Function& function, u64 address, SourceFrame& frame) const;
  std::vector<SourceFrame> read_frames(u64 address, bool with_lines) const;

  Cursor cursor(Bytes bytes, u64 offset) const;
  u64 number(Bytes bytes, u64 offset, size_t size) const;
  size_t entry_size() const { return layout_ >= Layout::kGo18 ? 4 : file_->word_size(); }

  const File* file_;
  Layout layout_;
  u8 instruction_size_ = 1;
  u64 count_ = 0;
  u64 text_ = 0;           // what entry addresses are relative to
  u64 function_data_ = 0;  // what inline trees are relative to
  Bytes index_;            // pairs of an entry address and an offset in functions_
  Bytes functions_;
  Bytes names_;
  Bytes programs_;
  Bytes file_offsets_;
  Bytes file_names_;
};

}  // namespace perfpipe::elf
