#pragma once

#include <map>

#include "views/datatype/attributor.h"

namespace perfpipe::annotate {

// This tells which member an instruction touches, by ptype's analysis.
class Members {
 public:
  Members(objects::Finder& finder, const Log& log) : attributor_(finder, log) {}

  void begin(const Recording& recording) { attributor_.begin(recording); }
  void end() { attributor_.end(); }
  void add(const Sample& sample);

  // The samples' addresses and registers may show more than the code does. The commonest answer
  // wins.
  datatype::Hit touched_by(objects::Binary& binary, ElfAddress instruction);

 private:
  struct Tally {
    datatype::Hit hit;
    u64 samples = 0;
  };

  datatype::Attributor attributor_;
  std::map<datatype::Accessor, std::vector<Tally>> sampled_;
};

}  // namespace perfpipe::annotate
