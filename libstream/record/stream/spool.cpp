#include "record/stream/spool.h"

namespace perfpipe::recorder {

void Spool::add(Bytes records) {
  if (records.empty()) return;
  backlog_ += records.size();
  writer_.post([this, copy = std::string(records)] {
    try {
      if (!failed_) destination_.write_records(copy);
    } catch (...) {
      failure_ = std::current_exception();
      failed_ = true;
    }
    backlog_ -= copy.size();
  });
}

}  // namespace perfpipe::recorder
