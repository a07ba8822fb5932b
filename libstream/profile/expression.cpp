#include "profile/expression.h"

#include <re2/re2.h>

#include "base/text.h"

namespace perfpipe::profile {
namespace {

// This takes a bracket expression, less its "[", from `rest`. In POSIX a backslash is an ordinary
// character there, and "[.-.]" and "[=a=]" each stand for one.
std::string take_bracket_expression(std::string_view& rest) {
  std::string out = take_prefix(rest, "^") ? "[^" : "[";
  if (take_prefix(rest, "]")) out += "\\]";
  while (!rest.empty() && rest[0] != ']') {
    size_t size = 1;
    if (rest.starts_with("[:") && rest.find(":]") != rest.npos) {
      size = rest.find(":]") + 2;
      out += rest.substr(0, size);
    } else if (rest.size() >= 5 && (rest.starts_with("[.") || rest.starts_with("[=")) &&
               rest[3] == rest[1] && rest[4] == ']') {
      size = 5;
      out += RE2::QuoteMeta(rest.substr(2, 1));
    } else {
      if (rest[0] == '\\' || rest[0] == '[') out += '\\';
      out += rest[0];
    }
    rest.remove_prefix(size);
  }
  return out;
}

// RE2's POSIX mode differs from the standard, and from what grep adds to it, in a few spellings.
std::string in_re2_spelling(std::string_view rest) {
  std::string out;
  size_t open_groups = 0;
  while (!rest.empty()) {
    if (take_prefix(rest, "[")) {
      out += take_bracket_expression(rest);
    } else if (take_prefix(rest, "\\<") || take_prefix(rest, "\\>")) {
      out += "\\b";
    } else if (take_prefix(rest, "{,")) {
      out += "{0,";
    } else if (open_groups == 0 && take_prefix(rest, ")")) {
      out += "\\)";
    } else {
      if (rest[0] == '(') ++open_groups;
      if (rest[0] == ')') --open_groups;
      const std::string_view token = rest.substr(0, rest[0] == '\\' ? 2 : 1);
      out += token;
      rest.remove_prefix(token.size());
    }
  }
  return out;
}

}  // namespace

Expression::Expression(std::string_view text) {
  RE2::Options options;
  options.set_posix_syntax(true);
  options.set_encoding(RE2::Options::EncodingLatin1);
  options.set_one_line(true);
  options.set_dot_nl(true);
  options.set_perl_classes(true);
  options.set_word_boundary(true);
  options.set_never_capture(true);
  options.set_log_errors(false);
  compiled_ = std::make_shared<const RE2>(in_re2_spelling(text), options);
}

const std::string& Expression::fault() const { return compiled_->error(); }

bool Expression::is_found_in(std::string_view text) const {
  return compiled_->ok() && RE2::PartialMatch(text, *compiled_);
}

}  // namespace perfpipe::profile
