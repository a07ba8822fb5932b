#include "runtimes/source_name.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"

namespace perfpipe::runtimes {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

// This removes ":NUMBER" from the end.
std::optional<u32> take_last_number(std::string_view& text) {
  const size_t colon = text.rfind(':');
  const auto number = colon == kNowhere ? std::nullopt : parse_number<u32>(text.substr(colon + 1));
  if (number) text = text.substr(0, colon);
  return number;
}

// Both may hold spaces: "get size /my app/main.js".
size_t space_between_name_and_script(std::string_view text) {
  const size_t space = std::min({text.find(" /"), text.find(" file:"), text.find(" node:")});
  return space != kNowhere ? space : text.rfind(' ');
}

}  // namespace

std::optional<SourceName> read_v8_name(std::string_view listed) {
  constexpr auto kKinds = std::to_array<std::string_view>(
      {"JS", "Eval", "Script", "Function", "LazyCompile", "InterpretedFunction"});
  if (std::ranges::find(kKinds, take_until(listed, ':')) == kKinds.end()) return std::nullopt;
  listed.remove_prefix(std::min(listed.find_first_not_of("~^+*'"), listed.size()));  // the tier

  SourceName source;
  if (const auto last = take_last_number(listed)) {
    source.line = take_last_number(listed).value_or(*last);  // Old versions give no column.
    if (const size_t space = space_between_name_and_script(listed); space != kNowhere) {
      source.file = listed.substr(space + 1);
      take_prefix(source.file, "file://");
      listed = listed.substr(0, space);
    }
  }
  source.name = trimmed(listed);
  // Only their places tell callbacks apart.
  if (source.name.empty()) {
    source.name = source.file.empty()
                      ? "(anonymous)"
                      : fmt::format("(anonymous {}:{})", base_name(source.file), source.line);
  }
  return source;
}

std::optional<SourceName> read_python_name(std::string_view listed) {
  if (!take_prefix(listed, "py::")) return std::nullopt;
  SourceName source{std::string(take_until(listed, ':'))};
  source.file = listed;
  return source;
}

std::optional<SourceName> read_java_name(std::string_view listed) {
  take_until(listed, ' ');  // the type of the result
  const size_t open = listed.rfind('(');
  const std::string_view method = listed.substr(0, open);
  if (open == kNowhere || !listed.ends_with(')') || method.find('.') == kNowhere) {
    return std::nullopt;
  }
  // The class of a lambda ends in an address, which differs from run to run.
  const size_t dot = method.rfind('.');
  const std::string_view owner = method.substr(0, std::min(dot, method.find("/0x")));
  return SourceName{fmt::format("{}{}", owner, method.substr(dot)), listed.substr(open)};
}

std::optional<SourceName> read_dotnet_name(std::string_view listed) {
  const size_t colons = listed.find("::");
  const size_t open = listed.find('(', colons);
  const size_t close = listed.rfind(')');
  if (open == kNowhere || close == kNowhere || close < open) return std::nullopt;
  // The class follows its assembly, which is the last word in brackets.
  const size_t assembly = listed.rfind(" [", colons);
  const size_t owner = assembly == kNowhere ? kNowhere : listed.find("] ", assembly);
  if (owner > colons) return std::nullopt;
  return SourceName{fmt::format("{}.{}", listed.substr(owner + 2, colons - owner - 2),
                                listed.substr(colons + 2, open - colons - 2)),
                    listed.substr(open, close + 1 - open)};
}

std::optional<SourceName> read_erlang_name(std::string_view listed) {
  take_prefix(listed, "$");
  if (listed.starts_with("global::") || listed.find('/') == kNowhere) return std::nullopt;
  return SourceName{std::string(listed.substr(0, listed.rfind("-CodeInfoPrologue")))};
}

}  // namespace perfpipe::runtimes
