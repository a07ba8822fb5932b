#pragma once

#include <memory>

#include "base/log.h"
#include "event/sink.h"
#include "stacks/symbolize/settings.h"

namespace perfpipe::symbolize {

// All of psym between its reader and its writer: locate, merge if asked, name.
class Symbolizer {
 public:
  Symbolizer(const Settings& settings, const Log& log, Sink& output);
  ~Symbolizer();

  Sink& input();

  // Says what was missing, and how to get it. Returns whether anything was.
  bool report_shortfalls() const;

 private:
  struct Stages;
  std::unique_ptr<Stages> stages_;
  const Log& log_;
};

}  // namespace perfpipe::symbolize
