#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "code/elf/file.h"

namespace perfpipe::elf {

// This shows an x86-64 file as the loader leaves it, which decides how code reaches a variable.
class LoadedImage {
 public:
  // A copy relocation gives a library's variable its storage in this file.
  struct Copy {
    ElfAddress address{};
    u64 size = 0;
    std::string_view symbol;
  };

  explicit LoadedImage(const File& file);

  Bytes bytes_at(ElfAddress address) const { return file_.bytes_at(address); }
  // A constant in code can be an address only in a file that is not position-independent.
  bool is_address(u64 constant) const { return is_fixed_ && is_loaded(ElfAddress{constant}); }
  bool is_loaded(ElfAddress address) const { return lowest_ <= address && address < end_; }
  // A program's thread-local variables start this far below the thread pointer. Those of a library
  // lie at no fixed distance.
  std::optional<u64> thread_block() const { return thread_block_; }

  // The loader fills each slot of the global offset table with the address of a symbol.
  std::string_view symbol_in(ElfAddress slot) const;
  // Relocations are applied, so the result is an address in this file, not the stored bytes.
  std::optional<ElfAddress> initial_pointer(ElfAddress slot) const;
  const Copy* copy_at(ElfAddress address) const;

 private:
  void read_segments();
  void read_relocations();

  const File& file_;
  bool is_fixed_ = false;
  ElfAddress lowest_{~u64{0}};
  ElfAddress end_{};
  std::optional<u64> thread_block_;
  std::map<ElfAddress, std::string_view> symbols_;
  std::vector<std::pair<ElfAddress, ElfAddress>> relative_;  // sorted
  std::vector<Copy> copies_;
};

}  // namespace perfpipe::elf
