#pragma once

#include "base/fd.h"
#include "event/record.h"

namespace perfpipe::recorder {

// Node writes its jitdump, and a log for each of its threads, into its working directory, and its
// environment cannot send them elsewhere. It goes on writing to them once they have no names.
class NodeLitter {
 public:
  // `opened` is the file of that mapping. If it is not in its folder, nothing will be removed.
  NodeLitter(const Mapping& jitdump, const Fd& opened);

  void remove_jitdump() const;
  // A log stays if the user has asked for anything in it.
  void remove_logs() const;

 private:
  Fd folder_;
  std::string jitdump_name_;
};

}  // namespace perfpipe::recorder
