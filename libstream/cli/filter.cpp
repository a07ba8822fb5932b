#include "cli/filter.h"

#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "base/error.h"
#include "base/text.h"
#include "cli/progress.h"
#include "cli/run.h"
#include "cli/wrong_input.h"

namespace perfpipe::cli {
namespace {

using readers::Content;

constexpr u64 kMostDamageMessages = 10;

Topic topic_named(std::string_view name) {
  if (name == "symbols") return Topic::kSymbols;
  if (name == "unwind") return Topic::kUnwind;
  if (name == "type-profile") return Topic::kTypeProfile;
  throw UsageError("--debug takes symbols, unwind or type-profile, not '{}'", name);
}

std::optional<struct stat> status_of(const std::string& path) {
  struct stat status {};
  const int result = path == "-" ? fstat(STDIN_FILENO, &status) : stat(path.c_str(), &status);
  return result == 0 ? std::optional(status) : std::nullopt;
}

sighandler_t interrupt_handler() {
  struct sigaction current {};
  sigaction(SIGINT, nullptr, &current);
  return current.sa_handler;
}

// Ctrl-C reaches every stage of a pipeline at once. A filter that reads a pipe outlives the first,
// so that it can drain what the recorder still writes. The kernel restores SIG_DFL as it delivers
// that signal, which is how we know of it later.
void survive_one_interrupt() {
  if (interrupt_handler() == SIG_IGN) return;  // a background job is meant to ignore Ctrl-C
  struct sigaction once {};
  once.sa_handler = [](int) {};
  once.sa_flags = SA_RESETHAND | SA_RESTART;
  sigaction(SIGINT, &once, nullptr);
}

bool is_accepted(Content content, Accepts accepts) {
  if (content == Content::kRawEvents) return accepts == Accepts::kRaw || accepts == Accepts::kAny;
  return content == Content::kDecodedEvents && accepts != Accepts::kRaw;
}

}  // namespace

Filter::Filter(Options& options, Log& log, bool takes_operands) : log_(log) {
  if (takes_operands) {
    options.operands("FILE", paths_, "Inputs; - is stdin (default: stdin, else ./perf.data)");
  }
  options.option("-i,--input", "FILE", paths_, "Read FILE");
  options.option("-o,--output", "FILE", output_path_, "Write to FILE instead of stdout");
  options.flag("-f,--force", force_, "Read ./perf.data whoever owns it");
  const auto enable = [&log](const std::string& topics) {
    for (const std::string_view name : split(topics, ',')) log.enable(topic_named(name));
  };
  options.option("--debug", "symbols|unwind|type-profile", enable, "Explain decisions on stderr");
}

io::Output& Filter::output() {
  if (!output_) output_ = io::Output::open(output_path_);
  return *output_;
}

void Filter::read_events(Sink& sink, Accepts accepts, const Interest& interest,
                         const InputHandler& on_folded) {
  readers_.interest = interest;
  Intake intake = make_intake(sink, accepts);
  for_each_input(
      [&](io::Input& input, const Format& format) {
        if (on_folded && format.content == Content::kFoldedStacks) return on_folded(input, format);
        // One of several folded files is empty if no sample was chosen for it.
        if (on_folded && format.content == Content::kNothing && paths_.size() > 1 &&
            input.fault().empty())
          return;
        feed(input, format, intake, accepts);
      },
      [&](const Damage& damage) { intake.pass_on(damage); });
  intake.on_end();
}

void Filter::for_each_input(const InputHandler& read, const FailureHandler& on_failure) {
  const std::vector<std::string> paths = chosen_paths();
  for (const std::string& path : paths) refuse_to_overwrite(path);
  std::vector<Damage> failures;
  for (const std::string& path : paths) {
    try {
      read_input(path, read);
    } catch (const UsageError&) {
      throw;
    } catch (const Error& error) {
      if (!on_failure || failures.size() + 1 == paths.size()) throw;
      output().flush();  // If it is the output that has failed, this throws again.
      log_.say("{}", error.what());
      failures.push_back({path, Damage::Unit::kOffset, 0, error.what()});
    }
  }
  has_failed_ |= !failures.empty();
  for (const Damage& failure : failures) on_failure(failure);
}

void Filter::read_input(const std::string& path, const InputHandler& read) {
  io::Input input = io::Input::open(path);
  ProgressBar bar(log_);
  if (!input.is_regular_file() && !input.is_directory()) {
    if (!std::exchange(drains_on_interrupt_, true)) survive_one_interrupt();
    input.on_blocking([this] { output().flush(); });
  } else if (log_.on_terminal()) {
    // Only the first stage of a pipeline reads a file, so only one draws a bar.
    input.on_progress([&](u64 done, u64 total) {
      const bool shares_terminal = output().is_terminal() && !output().is_untouched();
      shares_terminal ? bar.clear() : bar.update(done, total);
    });
  }
  read(input, readers::format_of(input));
}

void Filter::read_events(io::Input& input, const Format& format, Sink& sink, Accepts accepts,
                         const Interest& interest) {
  readers_.interest = interest;
  Intake intake = make_intake(sink, accepts);
  feed(input, format, intake, accepts);
  intake.on_end();
}

Intake Filter::make_intake(Sink& sink, Accepts accepts) {
  return {sink,
          [this](const Damage& damage, std::string_view input) { note_damage(damage, input); },
          accepts == Accepts::kSymbolized ? log_.tool() : ""};
}

Losses Filter::read_folded(io::Input& input, const folded::LineHandler& on_line,
                           const folded::PairHandler& on_pair) {
  Losses losses;
  const auto on_damage = [&](const Damage& damage) {
    note_damage(damage, input.name());
    losses.damaged_places += 1 + damage.unlisted;
  };
  folded::read_folded(input, on_line, on_damage, on_pair);
  if (const auto fault = fault_of(input)) on_damage(*fault);
  return losses;
}

void Filter::feed(io::Input& input, const Format& format, Intake& intake, Accepts accepts) {
  // An empty pipe is what jq or grep leaves when nothing matches.
  if (format.content == Content::kNothing && accepts != Accepts::kRaw && !input.is_regular_file() &&
      input.fault().empty()) {
    return log_.say("{} is empty: the stage before this one wrote nothing", input.name());
  }
  if (!is_accepted(format.content, accepts)) throw_wrong_format(input, format, log_.tool());
  input.on_blocking([&] {
    intake.on_pause();
    output().flush();
  });
  intake.take(input, format.content == Content::kRawEvents,
              [&] { format.read_events(input, intake, readers_); });
}

void Filter::note_damage(const Damage& damage, std::string_view default_input) {
  if (++damage_count_ > kMostDamageMessages) return;
  const std::string_view input = damage.input.empty() ? default_input : damage.input;
  log_.say("{} is damaged at {} {}: {}", input, damage.unit_name(), damage.position, damage.cause);
}

int Filter::finish() {
  output().finish();
  if (damage_count_ > kMostDamageMessages) {
    log_.say("and damaged in {} more places", damage_count_ - kMostDamageMessages);
  }
  if (drains_on_interrupt_ && interrupt_handler() == SIG_DFL) return kInterrupted;
  if (has_failed_) return kFailed;
  return damage_count_ > 0 ? kDamaged : kDone;
}

void Filter::exit(int status) {
  output_.reset();
  close(STDOUT_FILENO);
  std::exit(status);
}

std::vector<std::string> Filter::chosen_paths() const {
  if (!paths_.empty()) return paths_;
  if (const auto in = status_of("-");
      in && (S_ISFIFO(in->st_mode) || S_ISSOCK(in->st_mode) || S_ISREG(in->st_mode))) {
    return {"-"};
  }
  const auto recording = status_of("perf.data");
  if (!recording) {
    throw Error(
        "no input, and no perf.data here; name a file, pipe one in, or make one with: "
        "pcap-rec -o perf.data -- COMMAND");
  }
  if (!force_ && recording->st_uid != 0 && recording->st_uid != geteuid()) {
    throw Error("perf.data belongs to user {}, not to you or root; use -f to read it anyway",
                recording->st_uid);
  }
  return {"perf.data"};
}

void Filter::refuse_to_overwrite(const std::string& input_path) {
  const auto in = status_of(input_path);
  const struct stat out = output().fd().status();
  if (in && S_ISREG(out.st_mode) && in->st_dev == out.st_dev && in->st_ino == out.st_ino) {
    throw UsageError("{} is both an input and the output; write to another file",
                     input_path == "-" ? "standard input" : input_path);
  }
}

}  // namespace perfpipe::cli
