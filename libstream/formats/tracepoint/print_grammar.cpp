#include "formats/tracepoint/print_grammar.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <vector>

#include "base/text.h"

namespace perfpipe::tracepoint {
namespace {

using Token = std::string_view;

constexpr size_t kMaxSize = size_t{32} << 10;
constexpr size_t kMaxDepth = 100;

bool is_among(Token token, std::initializer_list<Token> tokens) {
  return std::ranges::find(tokens, token) != tokens.end();
}

bool is_word_part(char byte) { return std::isalnum(static_cast<u8>(byte)) != 0 || byte == '_'; }
bool is_word(Token token) { return !token.empty() && is_word_part(token[0]); }
bool is_name(Token token) {
  return is_word(token) && std::isdigit(static_cast<u8>(token[0])) == 0 && token != "REC";
}

// Tokens are words, quoted text and operators. A quote that is left open gives none.
std::vector<Token> tokens_of(std::string_view text) {
  std::vector<Token> tokens;
  for (text = trimmed(text); !text.empty(); text = trimmed(text)) {
    size_t size = 1;
    if (is_among(text.substr(0, 2),
                 {"->", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "++", "--"})) {
      size = 2;
    } else if (is_word(text)) {
      size = std::ranges::find_if_not(text, is_word_part) - text.begin();
    } else if (text[0] == '"' || text[0] == '\'') {
      while (size < text.size() && text[size] != text[0]) size += text[size] == '\\' ? 2 : 1;
      if (size++ >= text.size()) return {};
    }
    tokens.push_back(text.substr(0, size));
    text.remove_prefix(size);
  }
  return tokens;
}

// Each function reads one phrase, or returns false.
class Recognizer {
 public:
  Recognizer(std::string_view text, const std::function<bool(Token)>& is_field)
      : tokens_(tokens_of(text)), is_field_(is_field) {}

  bool format() {
    if (!strings()) return false;
    while (accept(",")) {
      if (!expression()) return false;
    }
    return next_ == tokens_.size();
  }

 private:
  Token peek(size_t ahead = 0) const {
    return next_ + ahead < tokens_.size() ? tokens_[next_ + ahead] : "";
  }
  Token take() { return next_ < tokens_.size() ? tokens_[next_++] : ""; }
  bool accept(Token token) { return peek() == token && !take().empty(); }

  bool strings() {
    const size_t first = next_;
    while (peek().starts_with('"')) ++next_;
    return next_ > first;
  }

  bool expression() {
    if (++depth_ > kMaxDepth || !operand()) return false;
    while (is_among(peek(), {"+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", "<", ">",
                             "<=", ">=", "==", "!=", "&&", "||"})) {
      if ((is_among(take(), {"/", "%"}) && !is_at_divisor()) || !operand()) return false;
    }
    if (accept("?") && !(expression() && accept(":") && expression())) return false;
    --depth_;
    return true;
  }

  // The library works out constants as it parses.
  bool is_at_divisor() const {
    size_t parentheses = 0;
    while (peek(parentheses) == "(") ++parentheses;
    for (size_t i = 1; i <= parentheses; ++i) {
      if (peek(parentheses + i) != ")") return false;
    }
    const std::string word(peek(parentheses));
    return static_cast<i32>(std::strtoull(word.c_str(), nullptr, 0)) > 0;
  }

  bool operand() {
    for (size_t prefixes = 0; accept("-") || accept("!") || accept("~") || cast(); ++prefixes) {
      if (prefixes == kMaxDepth) return false;
    }
    if (strings()) return true;
    const Token token = take();
    if (token == "(") return expression() && accept(")");
    if (token == "REC") {
      return accept("->") && is_field_(take()) && (!accept("[") || (expression() && accept("]")));
    }
    if (is_word(token) && accept("(")) return arguments(token) && accept(")");
    return (is_word(token) && token != "sizeof") || token.starts_with('\'');
  }

  bool cast() {
    if (peek() != "(" || !is_name(peek(1))) return false;
    size_t end = 1;
    while (is_name(peek(end))) ++end;
    while (peek(end) == "*") ++end;
    const Token after = peek(end + 1);
    const bool is_cast =
        peek(end) == ")" && (is_word(after) || after == "(" || (end > 2 && after == "-"));
    if (is_cast) next_ += end + 1;
    return is_cast;
  }

  bool arguments(Token function) {
    if (function.starts_with("__get_")) return is_field_(take());
    if (!function.starts_with("__print_") || !expression() || !accept(",")) return false;
    if (function == "__print_symbolic") return names();
    if (function == "__print_flags") return strings() && accept(",") && names();
    if (function == "__print_array") return expression() && accept(",") && expression();
    return is_among(function, {"__print_hex", "__print_hex_str"}) && expression();
  }

  // The list looks like { 1, "read" }, { 2, "write" }.
  bool names() {
    do {
      if (!(accept("{") && expression() && accept(",") && expression() && accept("}")))
        return false;
    } while (accept(",") && peek() != ")");
    return true;
  }

  std::vector<Token> tokens_;
  const std::function<bool(Token)>& is_field_;
  size_t next_ = 0;
  size_t depth_ = 0;
};

}  // namespace

bool is_well_formed_print_format(std::string_view text,
                                 const std::function<bool(std::string_view)>& is_field) {
  return text.size() <= kMaxSize && Recognizer(text, is_field).format();
}

}  // namespace perfpipe::tracepoint
