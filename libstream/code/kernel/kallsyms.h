#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/arena.h"
#include "base/hash.h"
#include "io/input.h"

namespace perfpipe::kernel {

// The symbols in the text of /proc/kallsyms, or of a System.map.
class Kallsyms {
 public:
  struct Symbol {
    Address address;
    std::string_view name;  // empty for what is not code, which only ends the symbol before it
  };

  Kallsyms() = default;
  explicit Kallsyms(io::Input input);

  // Whether the kernel gave every address as zero, as it does to those it does not trust.
  bool is_hidden() const { return is_hidden_; }
  bool empty() const { return kernel_.empty(); }

  std::optional<Address> address_of(std::string_view name) const;
  std::optional<Symbol> find(Address address) const { return find_in(kernel_, address); }

  // A module moves independently of the kernel, so its addresses count from its first page.
  std::optional<Symbol> find_in_module(std::string_view module, u64 offset) const;

 private:
  static std::optional<Symbol> find_in(const std::vector<Symbol>& symbols, Address address);

  Arena names_;
  std::vector<Symbol> kernel_;
  StringMap<std::vector<Symbol>> modules_;
  bool is_hidden_ = false;
};

}  // namespace perfpipe::kernel
