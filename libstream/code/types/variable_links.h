#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "code/elf/file.h"

namespace perfpipe::types {

// What the loader does to the data of an x86-64 file, which decides how code reaches a variable.
class Links {
 public:
  // Storage in this file for a variable that a library defines.
  struct Copy {
    ElfAddress address{};
    u64 size = 0;
    std::string_view symbol;
  };

  explicit Links(const elf::File& file);

  // Whether the file is loaded at its own addresses, so that a constant in code may be an address.
  bool is_fixed() const { return is_fixed_; }
  bool is_loaded(ElfAddress address) const { return lowest_ <= address && address < end_; }
  // How far below the thread pointer the file's thread-local variables start. Only a program's
  // lie at a fixed distance.
  std::optional<u64> thread_block() const { return thread_block_; }

  // The symbol whose address the loader puts in a slot of the global offset table, if any.
  std::string_view symbol_in(ElfAddress slot) const;
  // The address within this file that a pointer holds once the file is loaded.
  std::optional<ElfAddress> initial_pointer(ElfAddress slot) const;
  const Copy* copy_at(ElfAddress address) const;

 private:
  void read_segments();
  void read_relocations();

  const elf::File& file_;
  bool is_fixed_ = false;
  ElfAddress lowest_{~u64{0}};
  ElfAddress end_{};
  std::optional<u64> thread_block_;
  std::map<ElfAddress, std::string_view> symbols_;
  std::vector<std::pair<ElfAddress, ElfAddress>> relative_;  // sorted
  std::vector<Copy> copies_;
};

}  // namespace perfpipe::types
