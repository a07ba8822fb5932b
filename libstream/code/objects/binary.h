#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "code/elf/file.h"

namespace perfpipe::go {
class Table;
}

namespace perfpipe::objects {

class DebugSearch;

struct NameStyle {
  bool demangle = true;
  bool params = false;
  bool inlines = true;
  bool lines = false;
};

// The function's binary owns the text, which lasts even if the file is overwritten.
struct Function {
  std::string_view name;
  std::string_view file;  // only with NameStyle::lines
  u32 line = 0;
};

struct Description {
  std::vector<Function> inlined;  // innermost first
  Function physical;              // its name is empty if no symbol covers the address
  ElfAddress start{};             // of the physical function, which unwind tables may bound
  u64 size = 0;                   // even if it has no name; else 0
};

// The search for a binary's debug files starts from where it ran.
struct Home {
  std::string path;
  std::string root;  // of the process, if that is not this one's
};

// A binary is an object that ran, with whatever debug files belong to it. Each table is loaded on
// first use. Any thread may ask it for names; the DWARF of its files is for one thread only.
class Binary {
 public:
  Binary(std::unique_ptr<elf::File> file, Home home, DebugSearch& search);
  ~Binary();

  // This file holds the segments, the code and .eh_frame; or only the segments, if it is a debug
  // file.
  elf::File& file() { return *file_; }
  // The DWARF is in file() itself or in a separate file. The result is null if there is none.
  elf::File* debug_file();
  // This file, if there is one, holds symbols or DWARF that file() lacks.
  elf::File* separate_file();

  // Once one of its files has been overwritten, nothing that the binary says counts. It is cheap.
  bool has_changed();
  bool has_own_file_changed();

  // Its mapped files leave resident memory, unless another thread is busy with them.
  void evict();

  // The lookup is of exactly this address: the caller steps back from a return address.
  Description describe(ElfAddress address, const NameStyle& style);
  std::optional<ElfAddress> address_of_symbol(std::string_view name);
  // The result is null unless this is a Go program whose table has a known layout.
  const go::Table* go_table() const { return go_.get(); }
  // Local symbols come from a full symbol table or its like.
  bool has_local_symbols();

 private:
  class Tables;

  Tables& tables();

  std::unique_ptr<elf::File> file_;
  std::unique_ptr<go::Table> go_;
  bool has_own_local_symbols_;
  Home home_;
  DebugSearch& search_;
  // Checking the files need not wait for a table to load. Whoever takes both takes tables_mutex_
  // first.
  std::recursive_mutex files_mutex_;
  std::optional<std::unique_ptr<elf::File>> separate_;
  bool has_sought_shared_file_ = false;
  std::mutex tables_mutex_;
  std::unique_ptr<Tables> tables_;
};

}  // namespace perfpipe::objects
