#include "record_options.h"

#include <unistd.h>

#include <bit>
#include <span>

#include "base/error.h"
#include "base/text.h"

namespace perfpipe::cli {
namespace {

using recorder::CallGraph;
using recorder::Sampling;

struct Unit {
  std::string_view suffix;
  double factor;
};

constexpr Unit kSizeUnits[] = {{"B", 1},       {"K", 1 << 10}, {"k", 1 << 10}, {"M", 1 << 20},
                               {"m", 1 << 20}, {"G", 1 << 30}, {"g", 1 << 30}, {"", 1}};
constexpr Unit kTimeUnits[] = {{"ms", 1e6},   {"s", 1e9},     {"m", 60e9},
                               {"h", 3600e9}, {"d", 86400e9}, {"", 1e9}};

// The text must be a positive number with one of the suffixes.
std::optional<u64> parse_amount(std::string_view text, std::span<const Unit> units) {
  constexpr double kLargest = 1e18;
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  for (const Unit& unit : units) {
    const double amount = number * unit.factor;
    if (error == std::errc() && text.substr(end - text.data()) == unit.suffix && amount >= 1 &&
        amount <= kLargest) {
      return static_cast<u64>(amount);
    }
  }
  return std::nullopt;
}

Options::Handler size_into(u64& target, const std::string& option) {
  return [&target, option](const std::string& text) {
    const auto size = parse_amount(text, kSizeUnits);
    if (!size) throw UsageError("{} takes a size such as 64M or 2G, not '{}'", option, text);
    target = *size;
  };
}

u64 parse_ring_size(const std::string& text) {
  constexpr u64 kLargest = u64{1} << 30;
  const auto pages = parse_number<u32>(text);
  const u64 size = pages ? u64{*pages} * getpagesize() : parse_amount(text, kSizeUnits).value_or(0);
  if (size == 0 || size > kLargest) {
    throw UsageError("-m takes a number of pages or a size such as 8M, up to 1G, not '{}'", text);
  }
  return std::bit_ceil(std::max<u64>(size, getpagesize()));
}

u64 parse_frequency(const std::string& text) {
  const auto frequency = text == "max" ? recorder::kernel_setting("perf_event_max_sample_rate")
                                       : std::optional<i64>(parse_number<u32>(text));
  if (!frequency || *frequency < 1) {
    throw UsageError("-F takes a whole number from 1 up, or max, not '{}'", text);
  }
  return *frequency;
}

void set_call_graph(Sampling& sampling, const std::string& text) {
  std::string_view size_text = text;
  const bool is_dwarf = take_until(size_text, ',') == "dwarf";
  const u64 size =
      text == "dwarf" ? Sampling::kUsualStackSize : parse_amount(size_text, kSizeUnits).value_or(0);
  if (text == "fp" || text == "none") {
    sampling.call_graph = text == "fp" ? CallGraph::kFramePointers : CallGraph::kNone;
  } else if (is_dwarf && size != 0 && size <= Sampling::kLargestStackSize) {
    sampling.call_graph = CallGraph::kStackCopy;
    sampling.stack_size = (size + 7) / 8 * 8;
    sampling.may_copy_more = text == "dwarf";
  } else {
    throw UsageError("--call-graph takes dwarf, dwarf,BYTES (up to {}), fp or none, not '{}'",
                     Sampling::kLargestStackSize, text);
  }
}

clockid_t parse_clock(const std::string& text) {
  constexpr std::pair<std::string_view, clockid_t> kClocks[] = {
      {"monotonic", CLOCK_MONOTONIC},
      {"mono", CLOCK_MONOTONIC},
      {"monotonic_raw", CLOCK_MONOTONIC_RAW},
      {"raw", CLOCK_MONOTONIC_RAW},
      {"realtime", CLOCK_REALTIME},
      {"real", CLOCK_REALTIME},
      {"boottime", CLOCK_BOOTTIME},
      {"boot", CLOCK_BOOTTIME},
      {"tai", CLOCK_TAI}};
  const char* name = text.c_str() + (strncasecmp(text.c_str(), "CLOCK_", 6) == 0 ? 6 : 0);
  for (const auto& [known, clock] : kClocks) {
    if (strcasecmp(name, known.data()) == 0 || parse_number<int>(text) == clock) return clock;
  }
  throw UsageError("-k takes monotonic, monotonic_raw, realtime, boottime or tai, not '{}'", text);
}

// As in perf, 1m is a minute and 1M is a megabyte.
recorder::Switching parse_switching(const std::string& text) {
  recorder::Switching switching;
  for (const std::string_view word : split(text, ',')) {
    if (word == "signal") continue;
    const auto period = parse_amount(word, kTimeUnits);
    const auto size = parse_amount(word, kSizeUnits);
    if ((!period && !size) || std::isalpha(static_cast<unsigned char>(word.back())) == 0) {
      throw UsageError(
          "--switch-output takes a time such as 30s or 5m, a size such as 100M, or signal, not "
          "'{}'",
          text);
    }
    (period ? switching.period : switching.size) = period ? period : size;
  }
  return switching;
}

void add_advice(Options& options) {
  options.advise("-z,--compression-level", "pipe the stream through zstd, which every tool reads");
  options.advise("-b,-j,--branch-any,--branch-filter",
                 "record branch stacks with perf; psym reads its files");
  options.advise("--all-cgroups", "samples of -a, -C and -G always have their cgroup");
  options.advise("--all-user,--all-kernel",
                 "give the event a modifier, as in -e cycles:u or -e cycles:k");
}

void add_scope_options(Options& options, recorder::Settings& settings) {
  recorder::Scope& scope = settings.scope;
  options.id_list("-p,--pid", "PID,...", scope.pids, "Record these running processes");
  options.flag("--children", scope.children, "With -p, also record their present descendants");
  options.id_list("-t,--tid", "TID,...", scope.tids, "Record these running threads");
  options.flag("-a,--all-cpus", scope.all, "Record everything");
  const auto set_cpus = [&scope](const std::string& text) {
    const auto cpus = recorder::parse_cpu_list(text);
    if (!cpus) throw UsageError("-C takes a list such as 0,4-7, not '{}'", text);
    scope.cpus = *cpus;
  };
  options.option("-C,--cpu", "CPUS", set_cpus, "Record what runs on these CPUs, such as 0,4-7");
  options.option("-G,--cgroup", "CGROUP", scope.cgroup, "Record what runs in this cgroup");
  const auto set_duration = [&settings](const std::string& text) {
    settings.duration = parse_amount(text, kTimeUnits);
    if (!settings.duration) {
      throw UsageError("--duration takes seconds, or a time such as 500ms or 2m, not '{}'", text);
    }
  };
  options.option("--duration", "SECONDS", set_duration, "Stop after this long");
  const auto set_delay = [&settings](const std::string& text) {
    const auto milliseconds = parse_number<u32>(text);
    const auto delay =
        milliseconds ? *milliseconds * u64{1'000'000} : parse_amount(text, kTimeUnits);
    if (!delay) throw UsageError("-D takes milliseconds, or a time such as 2s, not '{}'", text);
    settings.delay = *delay;
  };
  options.option("-D,--delay", "MILLISECONDS", set_delay, "Start sampling after this long");
}

void add_sampling_options(Options& options, Sampling& sampling) {
  options.option(
      "-F,--freq", "HZ",
      [&](const std::string& text) { sampling.frequency = parse_frequency(text); },
      "Take this many samples a second (997)");
  options.number("-c,--count", "N", sampling.period, "Take a sample every N events", 1, INT64_MAX);
  options.option(
      "--call-graph", "dwarf[,BYTES]|fp|none",
      [&](const std::string& text) { set_call_graph(sampling, text); },
      "Copy the stack (65528 bytes), follow frame pointers, or neither");
  options.flag("-d,--data", sampling.data_addresses,
               "Record data addresses, data sources and registers");
  options.flag("--sample-cpu", sampling.cpu, "Record which CPU each sample was taken on");
  options.option(
      "-k,--clockid", "CLOCK", [&](const std::string& text) { sampling.clock = parse_clock(text); },
      "Take times from this clock (monotonic)");
}

}  // namespace

void add_record_options(Options& options, recorder::Settings& settings) {
  options.option("-e,--event", "EVENTS", settings.event_lists,
                 "Sample these events (cycles, else cpu-clock)");
  add_sampling_options(options, settings.sampling);
  options.flag("--off-cpu", settings.off_cpu, "Also record where and how long threads wait");
  options.flag("--switch-events", settings.switch_events, "Also record each context switch");
  add_scope_options(options, settings);
  options.option("-o,--output", "FILE", settings.output,
                 "Write to FILE, keeping an existing one as FILE.old");
  options.option(
      "--switch-output", "TIME|SIZE|signal",
      [&](const std::string& text) { settings.switching = parse_switching(text); },
      "Move FILE to FILE.TIME and go on, this often or on SIGUSR2");
  options.option(
      "-m,--mmap-pages", "PAGES",
      [&](const std::string& text) { settings.ring_size = parse_ring_size(text); },
      "Give each CPU a ring of this many pages, or of a size such as 8M");
  options.option("--buffer-size", "SIZE", size_into(settings.buffer_size, "--buffer-size"),
                 "Hold this much for a slow reader before dropping samples (64M)");
  options.flag("--jit", settings.jit, "Have Node, Python, Java, .NET and Erlang name their code");
  options.flag("-N,--no-cache", settings.keep_objects, "Keep no copies of what ran", false);
  options.option("--cache-size", "SIZE", size_into(settings.cache_size, "--cache-size"),
                 "Let the copies take this much (2G)");
  options.flag("-q,--quiet", settings.quiet, "Omit the closing line, unless something was lost");
  add_advice(options);
  options.command(settings.command, "The command to run, after --");
}

void check_record_options(const recorder::Settings& settings) {
  const recorder::Scope& scope = settings.scope;
  if (settings.sampling.frequency != 0 && settings.sampling.period != 0) {
    throw UsageError("give either -F or -c, not both");
  }
  if (scope.names_tasks() && (scope.all || !scope.cgroup.empty())) {
    throw UsageError("-p and -t choose tasks, so they do not go with -a or -G");
  }
  if (settings.jit && settings.command.empty()) {
    throw UsageError("--jit needs a command to start; to attach, see RUNTIMES in perfpipe(7)");
  }
  if (settings.jit && (!settings.keep_objects || settings.sampling.clock != CLOCK_MONOTONIC)) {
    throw UsageError(
        "--jit needs the cache and the monotonic clock, so it does not go with -N or -k");
  }
  if (scope.children && scope.pids.empty()) {
    throw UsageError("--children goes with -p; a command's children are always recorded");
  }
  if (settings.sampling.data_addresses && !settings.command.empty()) {
    std::string_view word = settings.command.front();
    if (word.starts_with('-')) word.remove_prefix(1);  // This is what remains of -d10.
    if (parse_amount(word, kTimeUnits)) {
      throw UsageError(
          "-d records data addresses, and takes no value; to stop in time, use --duration {}",
          word);
    }
  }
  if (scope.is_command() && settings.command.empty()) {
    throw UsageError("nothing to record: give a command after --, or -p, -t, -a, -C or -G");
  }
}

}  // namespace perfpipe::cli
