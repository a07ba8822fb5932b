#pragma once

#include "io/output.h"
#include "views/history/query.h"

namespace perfpipe::history {

// This lists each label that there is, with the windows that have it.
class LabelList {
 public:
  void add(const std::string& label, u64 windows, Window span);
  void add(const Entry& entry, const Query& query);

  void write(io::Output& output) const;

 private:
  struct Row {
    u64 windows = 0;
    Window span{kLatestMillisecond, 0};
  };

  std::map<std::string, Row> rows_;  // by "KEY=VALUE"
};

}  // namespace perfpipe::history
