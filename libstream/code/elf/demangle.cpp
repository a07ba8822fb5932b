#include "code/elf/demangle.h"

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <optional>

#include "base/text.h"

#define HAVE_DECL_BASENAME 1  // or libiberty declares its own, which clashes with glibc's
#include <libiberty/demangle.h>

namespace perfpipe::elf {
namespace {

// The demangler keeps its tables on the stack, in proportion to the symbol.
constexpr size_t kMaxSymbolSize = 8192;
// Back-references let a short symbol spell out to gigabytes.
constexpr size_t kMaxNameSize = 65536;

struct TooLong {};

void append(const char* text, size_t size, void* target) {
  std::string& name = *static_cast<std::string*>(target);
  if (name.size() + size > kMaxNameSize) throw TooLong();
  name.append(text, size);
}

bool has_at(std::string_view text, size_t index, char least, char most) {
  return index < text.size() && least <= text[index] && text[index] <= most;
}

bool is_cpp_or_rust(std::string_view symbol) {
  return symbol.starts_with("_Z") || symbol.starts_with("_R");
}

bool is_d(std::string_view symbol) {
  return symbol.starts_with("_D") &&
         (has_at(symbol, 2, '1', '9') || symbol == "_Dmain" || symbol.starts_with("_DTi"));
}

// A module's name is capitalized, which tells these from the runtime's own "caml_alloc".
bool is_ocaml(std::string_view symbol) {
  return symbol.starts_with("caml") && has_at(symbol, 4, 'A', 'Z') &&
         (symbol.find("__") != symbol.npos || symbol.find_first_of(".$") != symbol.npos);
}

std::optional<std::string> demangle_cpp_or_rust(const std::string& symbol, bool with_params) try {
  std::string name;
  // Rust goes first, since its legacy symbols are also valid C++ ones.
  if (rust_demangle_callback(symbol.c_str(), 0, append, &name) != 0) return name;
  name.clear();
  // libiberty's own limit refuses every symbol over 1 KB, which templates easily reach.
  const int options = DMGL_NO_RECURSE_LIMIT | (with_params ? DMGL_PARAMS | DMGL_ANSI : 0);
  if (cplus_demangle_v3_callback(symbol.c_str(), options, append, &name) != 0) return name;
  return std::nullopt;
} catch (const TooLong&) {
  return std::nullopt;
}

// D's demangler cannot be stopped, so this bounds how many bytes of the symbol it would read. A
// back-reference is "Q" and a distance in base 26. One to a type repeats at most all since then.
bool spells_out_briefly(std::string_view symbol) {
  constexpr u64 kMostWork = u64{1} << 24;
  std::vector<u64> work_before = {0};
  for (size_t at = 0; at < symbol.size() && work_before.back() < kMostWork; ++at) {
    u64 work = 1;
    size_t digit = at + 1;
    u64 distance = 0;
    for (; symbol[at] == 'Q' && has_at(symbol, digit, 'A', 'Z') && distance <= at; ++digit) {
      distance = distance * 26 + (symbol[digit] - 'A');
    }
    if (symbol[at] == 'Q' && has_at(symbol, digit, 'a', 'z')) {
      distance = distance * 26 + (symbol[digit] - 'a');
      const bool is_to_type = distance <= at && !has_at(symbol, at - distance, '0', '9');
      if (is_to_type) work += work_before[at] - work_before[at - distance];
    }
    work_before.push_back(work_before.back() + work);
  }
  return work_before.back() < kMostWork;
}

// "Grid.area(long) const" becomes "Grid.area". Template arguments follow a "!", and stay.
void drop_d_parameters(std::string& name) {
  const size_t close = name.rfind(')');
  if (close == name.npos || name.find('.', close) != name.npos) return;
  size_t depth = 0;
  for (size_t at = close; at > 0; --at) {
    if (name[at] == ')') ++depth;
    if (name[at] != '(' || --depth != 0) continue;
    if (name[at - 1] != '!') name.resize(at);
    return;
  }
}

std::optional<std::string> demangle_d(std::string symbol, bool with_params) {
  symbol.resize(std::min(symbol.find('.'), symbol.size()));  // GCC's ".cold" and ".part.0"
  // A thunk for an interface is "_DTi", an offset, and the symbol of the method that it jumps to.
  if (symbol.starts_with("_DTi")) {
    const size_t method = symbol.find_first_not_of("0123456789", 4);
    if (method == symbol.npos || !has_at(symbol, method + 2, '1', '9')) return std::nullopt;
    const auto name = demangle_d(symbol.substr(method), with_params);
    return name ? std::optional("thunk to " + *name) : std::nullopt;
  }
  if (!spells_out_briefly(symbol)) return std::nullopt;
  const std::unique_ptr<char, decltype(&std::free)> text(dlang_demangle(symbol.c_str(), DMGL_DLANG),
                                                         std::free);
  if (!text || std::strlen(text.get()) > kMaxNameSize) return std::nullopt;
  std::string name = text.get();
  if (!with_params) drop_d_parameters(name);
  return name;
}

// The number at the end stays, since it alone tells anonymous and shadowed functions apart.
std::string demangle_ocaml(std::string_view symbol) {
  take_prefix(symbol, "caml");
  std::string name;
  while (!symbol.empty()) {
    const auto escaped = symbol[0] == '$' ? from_hex(symbol.substr(1, 2)) : std::nullopt;
    // Only punctuation is escaped, so "$ad" is the separator of newer compilers and two letters.
    if (escaped && has_at(*escaped, 0, '!', '~')) {
      name += *escaped;
      symbol.remove_prefix(3);
    } else if (take_prefix(symbol, "__") || take_prefix(symbol, "$")) {
      name += '.';
    } else {
      name += symbol[0];
      symbol.remove_prefix(1);
    }
  }
  return name;
}

}  // namespace

bool is_mangled(std::string_view symbol) {
  return is_cpp_or_rust(symbol) || is_d(symbol) || is_ocaml(symbol);
}

std::string_view without_version(std::string_view symbol) {
  const size_t at = symbol.find('@');
  if (at == 0 || at == symbol.npos) return symbol;
  // Go and Zig have this sign inside names, in paths and before quotes.
  return symbol.find_first_of("/\"( ", at) == symbol.npos ? symbol.substr(0, at) : symbol;
}

std::string demangle(std::string_view symbol, bool with_params) {
  symbol = without_version(symbol);
  if (symbol.size() > kMaxSymbolSize) return std::string(symbol);
  const std::string plain(symbol);
  if (is_cpp_or_rust(plain)) return demangle_cpp_or_rust(plain, with_params).value_or(plain);
  if (is_d(plain)) return demangle_d(plain, with_params).value_or(plain);
  return is_ocaml(plain) ? demangle_ocaml(plain) : plain;
}

}  // namespace perfpipe::elf
