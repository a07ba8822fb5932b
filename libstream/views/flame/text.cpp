#include "views/flame/text.h"

#include <algorithm>

#include "base/text.h"

namespace perfpipe::flame {
namespace {

constexpr std::string_view kEllipsis = "…";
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
std::string_view start_that_fits(std::string_view name, size_t cells) {
  size_t size = 0;
  while (size < name.size()) {
    const size_t width = static_cast<u8>(name[size]) >= 0xe3 ? 2 : 1;
    if (width > cells) break;
    cells -= width;
    size += std::max<size_t>(utf8_length(name.substr(size)), 1);
  }
  return name.substr(0, size);
}

bool fits(std::string_view name, size_t cells) {
  return start_that_fits(name, cells).size() == name.size();
}

}  // namespace

std::string xml_text(Bytes bytes) {
  const std::string text = printable(bytes);
  std::string xml;
  for (const char c : text) {
    switch (c) {
      case '&': xml += "&amp;"; break;
      case '<': xml += "&lt;"; break;
      case '>': xml += "&gt;"; break;
      case '"': xml += "&quot;"; break;
      default: xml += c;
    }
    // U+FFFE and U+FFFF are good UTF-8, but XML forbids them.
    if (c == '\xbe' && xml.ends_with("\xef\xbf\xbe")) xml.replace(xml.size() - 3, 3, "\\ufffe");
    if (c == '\xbf' && xml.ends_with("\xef\xbf\xbf")) xml.replace(xml.size() - 3, 3, "\\uffff");
  }
  return xml;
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

// flame.js does the same after a zoom.
std::string fitted(std::string_view name, size_t cells) {
  if (fits(name, cells)) return std::string(name);
  if (cells < kMinCells) return "";
  const std::string brief = abbreviated(name);
  std::string_view rest = brief;
  while (!fits(rest, cells)) {
    const size_t scope = rest.find("::");
    if (scope == rest.npos || rest.substr(scope + 2).starts_with('<')) {
      return std::string(start_that_fits(rest, cells - 1)).append(kEllipsis);
    }
    rest.remove_prefix(scope + 2);
  }
  return std::string(rest);
}

std::string with_commas(profile::Weight weight) {
  std::string text = weight.text();
  for (size_t end = std::min(text.find('.'), text.size()); end > 3; end -= 3) {
    text.insert(end - 3, 1, ',');
  }
  return text;
}

}  // namespace perfpipe::flame
