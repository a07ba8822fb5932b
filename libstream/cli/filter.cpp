#include "cli/filter.h"

#include <unistd.h>

#include <cstdlib>

#include "base/error.h"
#include "base/text.h"
#include "cli/interrupt.h"
#include "cli/progress.h"
#include "cli/run.h"
#include "formats/ndjson/reader.h"
#include "formats/perfdata/reader.h"

namespace perfpipe::cli {
namespace {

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

// Passes events on, noticing damage and samples from too early a stage.
class Inspector final : public Sink {
 public:
  Inspector(Filter& filter, const io::Input& input, const Log& log, Takes stage, Sink& next)
      : filter_(filter), input_(input), log_(log), stage_(stage), next_(next) {}

  void on_record(const Record& record) override {
    if (const auto* damage = record.as<Damage>()) filter_.note_damage(*damage);
    next_.on_record(record);
  }

  void on_sample(Sample& sample) override {
    // A stack that jq has emptied still has psym's `comm` beside it.
    if (stage_ == Takes::kNamed && sample.stack.empty() && !sample.comm) {
      throw_needs_psym(input_, log_.tool());
    }
    next_.on_sample(sample);
  }

 private:
  Filter& filter_;
  const io::Input& input_;
  const Log& log_;
  Takes stage_;
  Sink& next_;
};

}  // namespace

Filter::Filter(Options& options, Log& log) : log_(log) {
  options.operands("FILE", paths_, "Inputs; - is stdin (default: stdin, else ./perf.data)");
  options.option("-i,--input", "FILE", paths_, "Read FILE");
  options.option("-o,--output", "FILE", output_path_, "Write to FILE instead of stdout");
  options.flag("-f,--force", force_, "Read ./perf.data whoever owns it");
  const auto enable = [&log](const std::string& topics) {
    for (const std::string_view name : split(topics, ',')) log.enable(topic_named(name));
  };
  options.option("--debug", "symbols|unwind|type-profile", enable, "Explain decisions on stderr");
}

Filter::~Filter() = default;

io::Output& Filter::output() {
  if (!output_) output_ = io::Output::open(output_path_);
  return *output_;
}

void Filter::read_events(Sink& sink, Takes stage, const Interest& interest) {
  Splitter splitter(sink);
  for_each_input([&](io::Input& input, Encoding encoding) {
    read_events(input, encoding, splitter, stage, interest);
  });
  splitter.on_end();
}

void Filter::for_each_input(const std::function<void(io::Input&, Encoding)>& read) {
  const std::vector<std::string> paths = chosen_paths();
  for (const std::string& path : paths) refuse_to_overwrite(path);
  for (const std::string& path : paths) {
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
    read(input, tell_encoding(input));
  }
}

void Filter::read_events(io::Input& input, Encoding encoding, Splitter& sink, Takes stage,
                         const Interest& interest) {
  // An empty pipe is what jq or grep leaves when nothing matches.
  if (encoding == Encoding::kEmpty && stage != Takes::kRaw && !input.is_regular_file()) {
    return log_.say("{} is empty: the stage before this one wrote nothing", input.name());
  }
  require_stage(input, encoding, stage, log_.tool());
  Inspector inspector(*this, input, log_, stage, sink);
  input.on_blocking([&] {
    sink.on_pause();
    output().flush();
  });
  raw_input_name_ = encoding == Encoding::kRaw ? input.name() : "";
  if (encoding == Encoding::kRaw) return perfdata::read(input, inspector, interest);
  if (!ndjson_) ndjson_ = std::make_unique<ndjson::Reader>();
  ndjson_->read(input, inspector);
}

void Filter::note_damage(const Damage& damage) {
  if (++damage_count_ > kMostDamageMessages) return;
  std::string_view input = damage.input;
  if (input.empty()) input = raw_input_name_.empty() ? "the recording" : raw_input_name_.c_str();
  log_.say("{} is damaged at {} {}: {}", input, damage.unit_name(), damage.position, damage.cause);
}

int Filter::finish() {
  output().finish();
  if (damage_count_ > kMostDamageMessages) {
    log_.say("and damaged in {} more places", damage_count_ - kMostDamageMessages);
  }
  if (drains_on_interrupt_ && was_interrupted()) return kInterrupted;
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
