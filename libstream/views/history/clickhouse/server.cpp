#include "views/history/clickhouse/server.h"

#include "views/history/clickhouse/queries.h"

namespace perfpipe::history::clickhouse {
namespace {

std::string default_spool() {
  if (const char* state = getenv("XDG_STATE_HOME"); state != nullptr && state[0] == '/') {
    return fmt::format("{}/perfpipe/spool", state);
  }
  if (const char* home = getenv("HOME"); home != nullptr && home[0] == '/') {
    return fmt::format("{}/.local/state/perfpipe/spool", home);
  }
  throw UsageError("there is no HOME to keep the spool in; use --spool DIR");
}

}  // namespace

void Server::start_putting() {
  // Each place has a spool of its own, so that windows go only where they were meant to.
  const Endpoint& endpoint = connection_.endpoint();
  const std::string folder =
      fmt::format("{}/{:016x}", settings_.spool.empty() ? default_spool() : settings_.spool,
                  Fingerprint::of(endpoint.url + '?' + endpoint.database).low);
  sender_.emplace(endpoint, Spool(folder, settings_.spool_bytes, log_), log_);
}

void Server::get(const Query& query, Answer& answer) { select_sums(connection_, query, answer); }

void Server::list(const Query& query, LabelList& list) { select_labels(connection_, query, list); }

}  // namespace perfpipe::history::clickhouse
