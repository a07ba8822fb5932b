#pragma once

#include <optional>
#include <vector>

#include "base/cursor.h"
#include "code/elf/source_frame.h"
#include "code/elf/symbols.h"

namespace perfpipe::go {

// The Go runtime prints its own tracebacks from .gopclntab, so stripping cannot remove this table.
class Table {
 public:
  // The result is null unless `file` is a Go program of a known layout. It must outlive the table.
  static std::unique_ptr<Table> in(const elf::File& file);

  std::optional<elf::Symbol> find(ElfAddress address) const;
  // This reads all names, so it suits only a few calls.
  std::optional<ElfAddress> address_of(std::string_view name) const;
  // The innermost comes first and the physical function last. Outside all functions there is none.
  std::vector<elf::SourceFrame> frames_at(ElfAddress address, bool with_lines) const;
  bool knows_inlines() const;
  // This is how far the function has moved the stack pointer, not counting the return address.
  std::optional<u32> frame_size(ElfAddress address) const;
  // Whether the function has the flag SPWRITE, which releases before 1.17 lack.
  bool writes_stack_pointer(ElfAddress address) const;

 private:
  // Each layout is named after the release that brought it.
  enum class Layout : u8 { kGo2, kGo16, kGo18, kGo20 };

  struct Function {
    u64 start;
    u64 end;
    u64 fields;  // where its record goes on after the entry address, in functions_
  };

  struct InlinedCall {
    std::string_view name;
    u64 address;  // of an instruction that stands for the call
  };

  Table(const elf::File& file, Layout layout) : file_(&file), layout_(layout) {}
  static std::unique_ptr<Table> parse(const elf::File& file, Bytes table, u64 address);
  void read_header(Bytes table, u64 address);
  void read_module_data(u64 table_address, u64 names_address);
  bool inline_trees_add_up() const;

  std::optional<Function> function_at(u64 address) const;
  u64 start_of(u64 index) const;
  u32 field(const Function& function, size_t index) const;
  size_t fixed_field_count() const { return layout_ == Layout::kGo20 ? 10 : 9; }
  std::optional<u32> value_at(const Function& function, u32 program, u64 address) const;
  Bytes inline_tree(const Function& function) const;
  std::optional<InlinedCall> inlined_call(const Function& function, Bytes tree, u64 index) const;
  void add_line(const Function& function, u64 address, elf::SourceFrame& frame) const;
  std::vector<elf::SourceFrame> read_frames(u64 address, bool with_lines) const;

  Cursor cursor(Bytes bytes, u64 offset) const;
  u64 number(Bytes bytes, u64 offset, size_t size) const;
  size_t entry_size() const { return layout_ >= Layout::kGo18 ? 4 : file_->word_size(); }

  const elf::File* file_;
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

}  // namespace perfpipe::go
