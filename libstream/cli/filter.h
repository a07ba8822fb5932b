#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/log.h"
#include "cli/encoding.h"
#include "cli/options.h"
#include "event/splitter.h"
#include "io/input.h"
#include "io/output.h"

namespace perfpipe::ndjson {
class Reader;
}

namespace perfpipe::cli {

// The manners that all filters share: choosing inputs and telling their encoding, the output,
// flushing, progress, Ctrl-C, damage and the exit status.
class Filter {
 public:
  // Adds FILE operands, -i, -o, -f and --debug.
  Filter(Options& options, Log& log);
  ~Filter();

  // As given: operands and -i. Empty means the default input.
  const std::vector<std::string>& paths() const { return paths_; }
  io::Output& output();

  // Reads every input into `sink`, then calls its on_end.
  void read_events(Sink& sink, Takes stage, const Interest& interest = {});

  // The two halves of read_events, for tools that also take other encodings.
  void for_each_input(const std::function<void(io::Input&, Encoding)>& read);
  void read_events(io::Input& input, Encoding encoding, Splitter& sink, Takes stage,
                   const Interest& interest = {});

  // Reports a `damage` record, and makes the exit status 3. read_events does so by itself.
  void note_damage(const Damage& damage);

  // Finishes the output and returns the exit status.
  int finish();
  // Ends the process. The next stage hears of it at once, and no table is taken apart.
  [[noreturn]] void exit(int status);

 private:
  std::vector<std::string> chosen_paths() const;
  void refuse_to_overwrite(const std::string& input_path);

  Log& log_;
  std::vector<std::string> paths_;
  std::string output_path_ = "-";
  bool force_ = false;
  std::optional<io::Output> output_;
  std::unique_ptr<ndjson::Reader> ndjson_;  // owns the frames of every NDJSON input
  std::string raw_input_name_;
  u64 damage_count_ = 0;
  bool drains_on_interrupt_ = false;
};

}  // namespace perfpipe::cli
