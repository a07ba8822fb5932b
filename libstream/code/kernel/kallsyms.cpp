#include "code/kernel/kallsyms.h"

#include <algorithm>

#include "base/text.h"
#include "io/line_reader.h"

namespace perfpipe::kernel {
namespace {

constexpr u64 kPageSize = 4096;

bool is_code(char type, std::string_view name) {
  const bool marks_an_end = name == "_etext" || name == "_einittext";
  return (type == 't' || type == 'T' || type == 'w' || type == 'W') && !marks_an_end;
}

void sort_by_address(std::vector<Kallsyms::Symbol>& symbols) {
  if (std::ranges::is_sorted(symbols, {}, &Kallsyms::Symbol::address)) return;
  std::ranges::stable_sort(symbols, {}, &Kallsyms::Symbol::address);
}

}  // namespace

Kallsyms::Kallsyms(io::Input input) {
  constexpr size_t kUsualCount = 200'000;
  kernel_.reserve(kUsualCount);
  bool has_zeros = false;
  input.begin_text();
  io::LineReader lines(input);
  while (const auto whole = lines.next()) {
    std::string_view line = trimmed(*whole);
    Address address = 0;
    take_prefix(line, "0x");
    if (!take_hex_digits(line, address) || line.size() < 3 || line[0] != ' ') continue;
    const char type = line[1];
    line.remove_prefix(3);
    const size_t bracket = line.ends_with(']') ? line.rfind('[') : line.npos;
    const std::string_view name = trimmed(line.substr(0, bracket));
    has_zeros |= address == 0;
    // ARM's "$x" and "$d" mark kinds of bytes, not functions.
    if (address == 0 || name.starts_with('$')) continue;
    const Symbol symbol{address, is_code(type, name) ? names_.copy(name) : ""};
    if (bracket == line.npos) {
      kernel_.push_back(symbol);
    } else if (!symbol.name.empty()) {
      modules_[std::string(line.substr(bracket + 1, line.size() - bracket - 2))].push_back(symbol);
    }
  }
  is_hidden_ = has_zeros && kernel_.empty();

  sort_by_address(kernel_);
  for (auto& [name, symbols] : modules_) {
    sort_by_address(symbols);
    const Address base = symbols.front().address & ~(kPageSize - 1);
    for (Symbol& symbol : symbols) symbol.address -= base;
  }
}

std::optional<Address> Kallsyms::address_of(std::string_view name) const {
  const auto symbol = std::ranges::find(kernel_, name, &Symbol::name);
  return symbol == kernel_.end() ? std::nullopt : std::optional(symbol->address);
}

std::optional<Kallsyms::Symbol> Kallsyms::find_in_module(std::string_view module,
                                                         u64 offset) const {
  const auto symbols = modules_.find(module);
  return symbols == modules_.end() ? std::nullopt : find_in(symbols->second, offset);
}

// There are no sizes: a symbol runs to the next, and the last to the end of its next page. Of
// aliases the last listed wins, as in perf.
std::optional<Kallsyms::Symbol> Kallsyms::find_in(const std::vector<Symbol>& symbols,
                                                  Address address) {
  const auto next = std::ranges::upper_bound(symbols, address, {}, &Symbol::address);
  if (next == symbols.begin()) return std::nullopt;
  const Address start = next[-1].address;
  if (next == symbols.end() && address / kPageSize > start / kPageSize + 1) return std::nullopt;
  for (auto alias = next; alias != symbols.begin() && alias[-1].address == start; --alias) {
    if (!alias[-1].name.empty()) return alias[-1];
  }
  return std::nullopt;
}

}  // namespace perfpipe::kernel
