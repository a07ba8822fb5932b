#pragma once

#include "code/disasm/assembly.h"
#include "io/output.h"
#include "profile/pattern.h"
#include "views/annotate/collector.h"
#include "views/annotate/style.h"

namespace perfpipe::annotate {

struct Request {
  std::vector<profile::Pattern> names;  // if there are none, the hottest routines are shown
  std::string event;
  u64 most_routines = 0;  // 0 leaves it to the report
  Style style;
  SourcePaths source_paths;
  disasm::Syntax syntax = disasm::Syntax::kAtt;
  bool wants_members = false;
  bool wants_json = false;
};

// The result is false if there is nothing to show, or a name selects nothing. The log says why.
bool write_report(Collector& collector, const Request& request, io::Output& output, const Log& log);

}  // namespace perfpipe::annotate
