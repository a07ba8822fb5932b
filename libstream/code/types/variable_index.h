#pragma once

#include <memory>
#include <optional>

#include "code/elf/file.h"
#include "code/types/variable.h"
#include "code/types/variable_links.h"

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

// What an object's DWARF says about its data. All that it returns lasts as long as it does.
class VariableIndex {
 public:
  // `debug_file` must have DWARF.
  VariableIndex(elf::File& debug_file, const Links& links);
  ~VariableIndex();

  // Null if DWARF describes no function there.
  const FunctionScopes* function_at(ElfAddress address);
  // The variable that covers an address. A program's thread-local variables have their distance
  // from the thread pointer, which is negative, as their address.
  std::optional<Global> global_at(ElfAddress address);
  // Null if no variable of that name is declared.
  const Type* type_of_symbol(std::string_view symbol);

  std::optional<Callee> callee_at(ElfAddress entry);
  std::optional<Callee> callee_named(std::string_view symbol);

  // What a pointer points to, or what a function type returns.
  const Type& target_of(const Type& type);

 private:
  struct Tables;
  std::unique_ptr<Tables> tables_;
};

}  // namespace perfpipe::types
