#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "base/types.h"

namespace perfpipe::cli {

// Parses a tool's command line. `names` is a list such as "-e,--event". Targets must outlive parse.
// An option with no help is left out of --help.
class Options {
 public:
  using Handler = std::function<void(const std::string&)>;

  // parse throws this once --help or --version has been answered.
  class Answered : public std::exception {};

  Options(const std::string& tool, const std::string& summary, const std::string& example);
  ~Options();

  void flag(const std::string& names, bool& target, const std::string& help, bool value = true);
  void flag(const std::string& names, const std::function<void()>& handler,
            const std::string& help);

  // Calls `handler` for each use, in order. It may throw UsageError.
  void option(const std::string& names, const std::string& metavar, const Handler& handler,
              const std::string& help);
  // The last use wins.
  void option(const std::string& names, const std::string& metavar, std::string& target,
              const std::string& help);
  // Each use adds one.
  void option(const std::string& names, const std::string& metavar,
              std::vector<std::string>& target, const std::string& help);
  // Each use adds a comma-separated list of process or thread ids.
  void id_list(const std::string& names, const std::string& metavar, std::vector<i32>& target,
               const std::string& help);
  void number(const std::string& names, const std::string& metavar, u64& target,
              const std::string& help, u64 least = 0, u64 most = std::numeric_limits<u64>::max());

  template <class T>
  void choice(const std::string& names, T& target,
              const std::vector<std::pair<std::string, std::type_identity_t<T>>>& choices,
              const std::string& help) {
    std::vector<std::string> words;
    words.reserve(choices.size());
    for (const auto& entry : choices) words.push_back(entry.first);
    choice_of_words(
        names, words, [&target, choices](size_t index) { target = choices[index].second; }, help);
  }

  void operands(const std::string& metavar, std::vector<std::string>& target,
                const std::string& help);
  // These operands form a command, so options end at its first word, or at "--".
  void command(std::vector<std::string>& target, const std::string& help);

  // --help lists the options that are added from now on under this heading.
  void heading(const std::string& text);
  // These are options of perf that we lack. Whoever gives one is refused with the advice.
  void advise(const std::string& names, const std::string& advice);

  // Throws UsageError or Answered.
  void parse(int argc, const char* const* argv);

 private:
  void choice_of_words(const std::string& names, const std::vector<std::string>& words,
                       const std::function<void(size_t)>& choose, const std::string& help);

  struct Parser;
  std::unique_ptr<Parser> parser_;
};

}  // namespace perfpipe::cli
