#include "code/elf/demangle.h"

#include <algorithm>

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

}  // namespace

bool is_mangled(std::string_view symbol) {
  return symbol.starts_with("_Z") || symbol.starts_with("_R");
}

std::string demangle(std::string_view symbol, bool with_params) {
  if (!is_mangled(symbol) || symbol.size() > kMaxSymbolSize) return std::string(symbol);
  const size_t version = std::min(symbol.find('@'), symbol.size());
  const std::string mangled(symbol.substr(0, version));
  std::string name;
  try {
    // Rust goes first, since its legacy symbols are also valid C++ ones.
    if (rust_demangle_callback(mangled.c_str(), 0, append, &name) == 0) {
      name.clear();
      // libiberty's own limit refuses every symbol over 1 KB, which templates easily reach.
      const int options = DMGL_NO_RECURSE_LIMIT | (with_params ? DMGL_PARAMS | DMGL_ANSI : 0);
      if (cplus_demangle_v3_callback(mangled.c_str(), options, append, &name) == 0) name = mangled;
    }
  } catch (const TooLong&) {
    name = mangled;
  }
  return name.append(symbol.substr(version));
}

}  // namespace perfpipe::elf
