#pragma once

#include <memory>
#include <string>

namespace re2 {
class RE2;
}

namespace perfpipe::profile {

// This is a POSIX extended regular expression over bytes. A search takes linear time.
class Expression {
 public:
  explicit Expression(std::string_view text);

  // This is empty unless the expression is bad, in which case it is found nowhere.
  const std::string& fault() const;
  bool is_found_in(std::string_view text) const;

 private:
  std::shared_ptr<const re2::RE2> compiled_;
};

}  // namespace perfpipe::profile
