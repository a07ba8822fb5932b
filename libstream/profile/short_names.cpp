#include "profile/short_names.h"

#include <algorithm>

#include "base/text.h"

namespace perfpipe::profile {
namespace {

constexpr size_t kMinCells = 3;

// This measures the bracketed group that `text` starts with, and gives 0 if it never closes.
size_t group_size(std::string_view text) {
  const char open = text.front();
  const char close = open == '<' ? '>' : ')';
  size_t depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == open) ++depth;
    if (text[at] == close && (close != '>' || text[at - 1] != '-') && --depth == 0) return at + 1;
  }
  return 0;
}

// An operator such as `<<` starts with a bracket, and may be followed by template arguments.
size_t operator_size(std::string_view text) {
  if (text.starts_with("<=>") || text.starts_with("<<=")) return 3;
  const bool is_shift = text.starts_with("<<") && text.find_first_not_of(" (<", 2) != 2;
  return is_shift || text.starts_with("<=") ? 2 : 1;
}

// Rust's "<Type as Trait>::method" becomes "Type::method".
std::string without_trait(std::string_view name) {
  const size_t size = name.starts_with('<') ? group_size(name) : 0;
  if (size == 0 || !name.substr(size).starts_with("::")) return std::string(name);
  const std::string_view inside = name.substr(1, size - 2);
  return std::string(inside.substr(0, inside.rfind(" as "))).append(name.substr(size));
}

// Go and Java put a package's path first.
std::string_view without_package_path(std::string_view name) {
  if (name.find_first_of(" :") != name.npos || name.starts_with('[')) return name;
  const size_t slash = name.substr(0, name.find_first_of("[(<")).rfind('/');
  return slash == name.npos || slash + 1 == name.size() ? name : name.substr(slash + 1);
}

// Characters from U+3000 on are taken to fill two cells.
size_t cells_of_character(char first_byte) { return static_cast<u8>(first_byte) >= 0xe3 ? 2 : 1; }

bool fits(std::string_view name, size_t cells) {
  return start_that_fits(name, cells).size() == name.size();
}

// This drops the outermost scope, and is false if there is none to drop.
bool drop_scope(std::string_view& name) {
  const size_t scope = name.find("::");
  if (scope == name.npos || name.substr(scope + 2).starts_with('<')) return false;
  name.remove_prefix(scope + 2);
  return true;
}

}  // namespace

size_t cells_of(std::string_view text) {
  size_t cells = 0;
  for (const char byte : text) {
    const bool continues_character = (static_cast<u8>(byte) & 0xc0) == 0x80;
    if (!continues_character) cells += cells_of_character(byte);
  }
  return cells;
}

std::string_view start_that_fits(std::string_view text, size_t cells) {
  size_t size = 0;
  while (size < text.size() && cells_of_character(text[size]) <= cells) {
    cells -= cells_of_character(text[size]);
    size += std::max<size_t>(utf8_length(text.substr(size)), 1);
  }
  return text.substr(0, size);
}

std::string abbreviated(std::string_view name) {
  constexpr std::string_view kAnonymous = "(anonymous namespace)::";
  const std::string plain = without_trait(without_package_path(name));
  std::string brief;
  for (std::string_view rest = plain; !rest.empty();) {
    size_t size = 1;
    if (rest.starts_with(kAnonymous)) {
      size = kAnonymous.size();
    } else if (brief.ends_with("operator") && (rest[0] == '<' || rest[0] == '(')) {
      size = operator_size(rest);
      brief += rest.substr(0, size);
    } else if ((rest[0] == '<' || rest[0] == '(') && !brief.empty() && !brief.ends_with('.')) {
      size = group_size(rest);
      if (size == 0) return std::string(name);
      brief += size == 2 ? rest.substr(0, 2) : rest[0] == '<' ? "<…>" : "(…)";
    } else {
      brief += rest[0];
    }
    rest.remove_prefix(size);
  }
  return brief;
}

// The flame graph's script does the same after a zoom.
std::string fitted(std::string_view name, size_t cells) {
  if (fits(name, cells)) return std::string(name);
  if (cells < kMinCells) return "";
  const std::string brief = abbreviated(name);
  std::string_view rest = brief;
  while (!fits(rest, cells)) {
    if (!drop_scope(rest)) return std::string(start_that_fits(rest, cells - 1)).append(kEllipsis);
  }
  return std::string(rest);
}

std::vector<std::string> short_forms(std::string_view name) {
  const std::string brief = abbreviated(name);
  std::vector<std::string> forms = {brief};
  for (std::string_view rest = brief; drop_scope(rest);) forms.emplace_back(rest);
  return forms;
}

bool is_shortening_of(std::string_view text, std::string_view name) {
  const std::string brief = abbreviated(name);
  std::string_view rest = brief;
  while (rest != text) {
    if (drop_scope(rest)) continue;
    return text.ends_with(kEllipsis) &&
           rest.starts_with(text.substr(0, text.size() - kEllipsis.size()));
  }
  return true;
}

}  // namespace perfpipe::profile
