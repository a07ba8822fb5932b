#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/log.h"
#include "cli/intake.h"
#include "cli/options.h"
#include "event/losses.h"
#include "formats/folded/reader.h"
#include "formats/readers/readers.h"
#include "io/output.h"

namespace perfpipe::cli {

// How far along the pipeline a tool's events must have come.
enum class Accepts : u8 {
  kRaw,         // only perf's own format
  kAny,         // raw or decoded
  kDecoded,     // with or without names
  kSymbolized,  // psym has named the stacks
};

// Does what all filters do alike: it opens the inputs and the output, flushes, shows progress,
// survives Ctrl-C, reports damage and chooses the exit status.
class Filter {
 public:
  using Format = readers::Format;
  using InputHandler = std::function<void(io::Input&, const Format&)>;

  // Adds -i, -o, -f and --debug, and FILE operands unless the tool has operands of its own.
  Filter(Options& options, Log& log, bool takes_operands = true);
  void add_path(std::string path) { paths_.push_back(std::move(path)); }

  // These are the operands and -i as given. If there are none, the default input is read.
  const std::vector<std::string>& paths() const { return paths_; }
  io::Output& output();

  // Reads all inputs as one stream of recordings. Inputs that hold folded stacks go to `on_folded`,
  // and are refused if there is none. One of several that cannot be read counts as damage.
  void read_events(Sink& sink, Accepts accepts, const Interest& interest = {},
                   const InputHandler& on_folded = {});

  // A tool that keeps its inputs apart walks them itself, and reads each with one of the next two.
  // With `on_failure`, one of several inputs that fails does not cost the others.
  using FailureHandler = std::function<void(const Damage&)>;
  void for_each_input(const InputHandler& read, const FailureHandler& on_failure = {});
  void read_events(io::Input& input, const Format& format, Sink& sink, Accepts accepts,
                   const Interest& interest = {});
  Losses read_folded(io::Input& input, const folded::LineHandler& on_line,
                     const folded::PairHandler& on_pair = {});

  // Finishes the output and returns the exit status.
  int finish();
  // Ends the process. The next stage hears of it at once, and no table is taken apart.
  [[noreturn]] void exit(int status);

 private:
  Intake make_intake(Sink& sink, Accepts accepts);
  void read_input(const std::string& path, const InputHandler& read);
  void feed(io::Input& input, const Format& format, Intake& intake, Accepts accepts);
  void note_damage(const Damage& damage, std::string_view default_input);
  std::vector<std::string> chosen_paths() const;
  void refuse_to_overwrite(const std::string& input_path);

  Log& log_;
  std::vector<std::string> paths_;
  std::string output_path_ = "-";
  bool force_ = false;
  std::optional<io::Output> output_;
  readers::State readers_;
  u64 damage_count_ = 0;
  bool has_failed_ = false;
  bool drains_on_interrupt_ = false;
};

}  // namespace perfpipe::cli
