#include "cli/options.h"

#include <fmt/format.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <map>

#include "base/error.h"
#include "base/nearest.h"
#include "base/text.h"
#include "io/output.h"

namespace perfpipe::cli {
namespace {

void answer(std::string_view text) {
  io::Output output = io::Output::open("-");
  output.write(text);
  output.finish();
  throw Options::Answered();
}

}  // namespace

struct Options::Parser {
  CLI::App app;
  std::string heading = "Options";
  std::map<std::string, std::string> advice;  // by option

  CLI::Option* listed(CLI::Option* option) const {
    return option->group(option->get_description().empty() ? "" : heading)->trigger_on_parse();
  }

  std::optional<std::string> first_unknown_option() const {
    for (const std::string& word : app.remaining()) {
      if (word.starts_with("--") && word.size() > 2) return word.substr(0, word.find('='));
      if (word.starts_with('-') && word.size() > 1 && word != "--") return word;
    }
    return std::nullopt;
  }

  [[noreturn]] void refuse(const std::string& unknown) const {
    const bool is_long = unknown.starts_with("--");
    if (const auto known = advice.find(is_long ? unknown : unknown.substr(0, 2));
        known != advice.end()) {
      throw UsageError("there is no {}: {}", known->first, known->second);
    }
    std::vector<std::string_view> names;
    for (const CLI::Option* option : app.get_options()) {
      names.insert(names.end(), option->get_lnames().begin(), option->get_lnames().end());
    }
    const auto near = nearest(std::string_view(unknown).substr(is_long ? 2 : 1), names, 1);
    if (near.empty()) throw UsageError("unknown option {}", unknown);
    throw UsageError("unknown option {}; did you mean --{}?", unknown, near.front());
  }
};

Options::Options(const std::string& tool, const std::string& summary, const std::string& example)
    : parser_(std::make_unique<Parser>()) {
  CLI::App& app = parser_->app;
  app.name(tool)->description(summary);
  app.footer(fmt::format("Example:\n  {}\n\nSee {}(1) and perfpipe(7).", example, tool));
  app.set_help_flag("-h,--help", "Show this help");
  app.set_version_flag("--version", fmt::format("{} (perfpipe) {}", tool, PERFPIPE_VERSION),
                       "Show the version");
}

Options::~Options() = default;

void Options::flag(const std::string& names, bool& target, const std::string& help, bool value) {
  flag(
      names, [&target, value] { target = value; }, help);
}

void Options::flag(const std::string& names, const std::function<void()>& handler,
                   const std::string& help) {
  parser_->listed(parser_->app.add_flag_callback(names, handler, help))->disable_flag_override();
}

void Options::option(const std::string& names, const std::string& metavar, const Handler& handler,
                     const std::string& help) {
  parser_->listed(parser_->app.add_option_function<std::string>(names, handler, help))
      ->type_name(metavar);
}

void Options::option(const std::string& names, const std::string& metavar, std::string& target,
                     const std::string& help) {
  option(
      names, metavar, [&target](const std::string& text) { target = text; }, help);
}

void Options::option(const std::string& names, const std::string& metavar,
                     std::vector<std::string>& target, const std::string& help) {
  option(
      names, metavar, [&target](const std::string& text) { target.push_back(text); }, help);
}

void Options::id_list(const std::string& names, const std::string& metavar,
                      std::vector<i32>& target, const std::string& help) {
  const auto add_ids = [&target, names](const std::string& text) {
    // pgrep puts newlines between ids, and pidof spaces.
    std::string list = text;
    std::ranges::replace_if(
        list, [](char c) { return c == '\n' || c == ' ' || c == '\t'; }, ',');
    if (list.find_first_not_of(',') == list.npos)
      throw UsageError("{} needs at least one id", names);
    for (const std::string_view word : split(list, ',')) {
      if (word.empty()) continue;
      const auto id = parse_number<i32>(word);
      if (!id) throw UsageError("{} takes ids separated by commas, not '{}'", names, text);
      target.push_back(*id);
    }
  };
  option(names, metavar, add_ids, help);
}

void Options::number(const std::string& names, const std::string& metavar, u64& target,
                     const std::string& help, u64 least, u64 most) {
  const auto set = [&target, names, least, most](const std::string& text) {
    const auto number = parse_number<u64>(text);
    if (!number || *number < least || *number > most) {
      const std::string limit = most == ~u64{0} ? "up" : fmt::format("to {}", most);
      throw UsageError("{} takes a whole number from {} {}, not '{}'", names, least, limit, text);
    }
    target = *number;
  };
  option(names, metavar, set, help);
}

void Options::choice_of_words(const std::string& names, const std::vector<std::string>& words,
                              const std::function<void(size_t)>& choose, const std::string& help) {
  const auto set = [names, words, choose](const std::string& text) {
    const auto word = std::ranges::find(words, text);
    if (word == words.end()) {
      throw UsageError("{} takes one of {}, not '{}'", names, fmt::join(words, ", "), text);
    }
    choose(word - words.begin());
  };
  option(names, fmt::to_string(fmt::join(words, "|")), set, help);
}

void Options::operands(const std::string& metavar, std::vector<std::string>& target,
                       const std::string& help) {
  // CLI11's own vector option would take an operand such as "[ -f a,b ]" apart.
  const auto add = [&target](const CLI::results_t& words) {
    target.insert(target.end(), words.begin(), words.end());
    return true;
  };
  parser_->app.add_option(metavar, add, help)
      ->type_name("")
      ->expected(CLI::detail::expected_max_vector_size, CLI::detail::expected_max_vector_size)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

void Options::command(std::vector<std::string>& target, const std::string& help) {
  operands("COMMAND", target, help);
  parser_->app.positionals_at_end();
}

void Options::heading(const std::string& text) { parser_->heading = text; }

void Options::advise(const std::string& names, const std::string& advice) {
  for (const std::string_view name : split(names, ',')) parser_->advice.emplace(name, advice);
}

void Options::parse(int argc, const char* const* argv) {
  try {
    parser_->app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    answer(parser_->app.help());
  } catch (const CLI::CallForVersion& version) {
    answer(fmt::format("{}\n", version.what()));
  } catch (const CLI::ParseError& error) {
    if (const auto unknown = parser_->first_unknown_option()) parser_->refuse(*unknown);
    throw UsageError("{}", error.what());
  }
}

}  // namespace perfpipe::cli
