#pragma once

#include "base/log.h"
#include "cli/options.h"
#include "views/history/clickhouse/server.h"
#include "views/history/folder.h"

namespace perfpipe::cli {

// This is what phistory's command line asks for.
class HistoryRequest {
 public:
  enum class Command : u8 { kPut, kGet, kList, kInit };

  explicit HistoryRequest(Options& options);

  // Call this first. It throws UsageError for an option that does not go with the command and
  // place.
  Command command() const;
  std::span<const std::string> inputs() const { return std::span(operands_).subspan(2); }
  std::unique_ptr<history::Place> open_place(const Log& log) const;
  history::Labels labels() const;
  history::Query query() const;
  const std::string& event() const { return event_; }

 private:
  const std::string& place() const { return operands_[1]; }

  std::vector<std::string> operands_;
  std::vector<std::string> labels_;
  std::string since_;
  std::string until_;
  std::string event_;
  u64 step_ms_ = 0;
  history::Retention retention_;
  std::string cluster_;
  std::string ca_file_;
  std::string spool_;
  u64 spool_bytes_ = 0;
};

}  // namespace perfpipe::cli
