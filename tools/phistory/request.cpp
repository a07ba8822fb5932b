#include "request.h"

#include "base/clock.h"
#include "base/text.h"
#include "cli/window_option.h"
#include "views/history/labels.h"

namespace perfpipe::cli {
namespace {

using history::clickhouse::Endpoint;

void add_size_option(Options& options, const std::string& name, u64& bytes,
                     const std::string& help) {
  const auto take = [name, &bytes](const std::string& text) {
    bytes = parse_size(text).value_or(0);
    if (bytes == 0) throw UsageError("{} takes a size such as 500M or 2G, not '{}'", name, text);
  };
  options.option(name, "SIZE", take, help);
}

}  // namespace

HistoryRequest::HistoryRequest(Options& options) {
  options.operands("WORD", operands_,
                   "put|get|list|init, a folder or an http(s) URL, and put's inputs");
  options.option("-l,--label", "KEY=VALUE", labels_, "put: add this label; get, list: require it");
  options.heading("get and list");
  options.option("--since", "WHEN", since_, "From this time on: 2h, 22:00, 2026-01-31T22:00Z");
  options.option("--until", "WHEN", until_, "Up to this time");
  options.option("-e,--event", "NAME", event_, "get: only this event");
  add_window_option(options, "--step", step_ms_, "get: keep a time axis, in steps this long");
  options.heading("put, into a folder");
  add_window_option(options, "--keep", retention_.keep_ms, "Remove what is older, such as 14d");
  add_size_option(options, "--max-size", retention_.most_bytes,
                  "Remove the oldest beyond this size");
  options.heading("ClickHouse");
  options.option("--cluster", "NAME", cluster_, "init: spread the tables over this cluster");
  options.option("--spool", "DIR", spool_, "put: windows wait here while the server is away");
  add_size_option(options, "--spool-size", spool_bytes_,
                  "put: the most that may wait (default: 256M)");
  options.option("--cacert", "FILE", ca_file_, "Check the server's certificate against this one");
}

HistoryRequest::Command HistoryRequest::command() const {
  constexpr std::array<std::string_view, 4> kNames = {"put", "get", "list", "init"};
  const auto* name = operands_.empty() ? kNames.end() : std::ranges::find(kNames, operands_[0]);
  if (name == kNames.end() || operands_.size() < 2 || operands_[1].empty()) {
    throw UsageError("give put, get, list or init, and then a folder or the URL of ClickHouse");
  }
  const auto command = static_cast<Command>(name - kNames.begin());
  const bool is_server = Endpoint::is_url(place());
  const bool puts = command == Command::kPut;
  const bool asks = command == Command::kGet || command == Command::kList;
  const auto allow = [](bool is_given, bool fits, std::string_view what, std::string_view with) {
    if (is_given && !fits) throw UsageError("{} only with {}", what, with);
  };
  allow(!inputs().empty(), puts, "inputs go", "put");
  allow(!labels_.empty(), puts || asks, "--label goes", "put, get and list");
  allow(!since_.empty() || !until_.empty(), asks, "--since and --until go", "get and list");
  allow(!event_.empty() || step_ms_ != 0, command == Command::kGet, "-e and --step go", "get");
  allow(retention_.keep_ms != 0 || retention_.most_bytes != 0, puts && !is_server,
        "--keep and --max-size go", "put, into a folder");
  allow(!spool_.empty() || spool_bytes_ != 0, puts && is_server, "--spool and --spool-size go",
        "put, to a URL");
  allow(!cluster_.empty(), command == Command::kInit && is_server, "--cluster goes",
        "init, of a URL");
  allow(!ca_file_.empty(), is_server, "--cacert goes", "a URL");
  return command;
}

std::unique_ptr<history::Place> HistoryRequest::open_place(const Log& log) const {
  if (!Endpoint::is_url(place()))
    return std::make_unique<history::Folder>(place(), retention_, log);
  Endpoint endpoint = Endpoint::parse(place());
  endpoint.ca_file = ca_file_;
  history::clickhouse::Settings settings{cluster_, spool_};
  if (spool_bytes_ != 0) settings.spool_bytes = spool_bytes_;
  return std::make_unique<history::clickhouse::Server>(endpoint, settings, log);
}

history::Labels HistoryRequest::labels() const { return history::parse_labels(labels_); }

history::Query HistoryRequest::query() const {
  const u64 now_ms = now(CLOCK_REALTIME) / kNanosecondsPerMillisecond;
  history::Query query;
  if (!since_.empty()) query.since_ms = history::parse_moment(since_, now_ms);
  if (!until_.empty()) query.until_ms = history::parse_moment(until_, now_ms);
  if (query.until_ms < query.since_ms) throw UsageError("--until comes before --since");
  query.step_ms = step_ms_;
  for (const std::string& label : labels_) query.add_label(label);
  return query;
}

}  // namespace perfpipe::cli
