#include "cli/options.h"

#include <fmt/format.h>
#include <unistd.h>

#include <CLI/CLI.hpp>

#include "base/error.h"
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
  parser_->app
      .add_flag_callback(
          names, [&target, value] { target = value; }, help)
      ->disable_flag_override()
      ->trigger_on_parse();
}

void Options::option(const std::string& names, const std::string& metavar, const Handler& handler,
                     const std::string& help) {
  parser_->app.add_option_function<std::string>(names, handler, help)
      ->type_name(metavar)
      ->trigger_on_parse();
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
    if (text.empty()) throw UsageError("{} needs at least one id", names);
    for (const std::string_view word : split(text, ',')) {
      const auto id = parse_number<i32>(trimmed(word));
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

void Options::parse(int argc, const char* const* argv) {
  try {
    parser_->app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    answer(parser_->app.help());
  } catch (const CLI::CallForVersion& version) {
    answer(fmt::format("{}\n", version.what()));
  } catch (const CLI::ParseError& error) {
    throw UsageError("{}", error.what());
  }
}

}  // namespace perfpipe::cli
