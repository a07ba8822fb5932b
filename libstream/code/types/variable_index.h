#pragma once

#include <map>
#include <optional>

#include "code/elf/loaded_image.h"
#include "code/types/type_table.h"
#include "code/types/variable.h"

namespace perfpipe::types {

struct Global {
  std::string_view name;
  const Type* type = nullptr;
  ElfAddress address{};
};

struct Callee {
  const Type* result = nullptr;
  bool returns = true;
};

// An object of some type lies at this offset in an `outer`.
struct Embedding {
  const Type* outer = nullptr;
  u64 offset = 0;
  const Member* member = nullptr;  // the one that it is, at whatever depth
};

// This index tells what an object's DWARF says about its data. It owns all that it returns.
class VariableIndex {
 public:
  // `debug_file` must have DWARF.
  VariableIndex(elf::File& debug_file, const elf::LoadedImage& image)
      : image_(image), catalog_(debug_file, image.thread_block()) {}

  // The result is null if DWARF describes no function there.
  const FunctionScopes* function_at(ElfAddress address);
  // The address of a program's thread-local variable is its distance from the thread pointer, which
  // is negative.
  std::optional<Global> global_at(ElfAddress address);
  // The result is null if no variable of that name is declared.
  const Type* type_of_symbol(std::string_view symbol);

  std::optional<Callee> callee_at(ElfAddress entry) { return callee(catalog_.function_at(entry)); }
  std::optional<Callee> callee_named(std::string_view name) {
    return callee(catalog_.external(name));
  }

  // Code can name only the types of its own unit, so only those are searched.
  const std::vector<Embedding>& embeddings_of(const Type& inner, Dwarf_CU* unit);

  const Type& target_of(const Type& type) { return types_.target_of(type); }

 private:
  std::optional<Global> walked_global_at(ElfAddress address);
  std::optional<Callee> callee(std::optional<Dwarf_Die> function);

  const elf::LoadedImage& image_;
  Catalog catalog_;
  TypeTable types_{catalog_};
  std::map<const void*, FunctionScopes> functions_;
  std::map<std::pair<Dwarf_CU*, u64>, std::vector<Embedding>> embeddings_;  // by fingerprint
};

}  // namespace perfpipe::types
