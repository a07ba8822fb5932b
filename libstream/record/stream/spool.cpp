#include "record/stream/spool.h"

namespace perfpipe::recorder {

void Spool::add(Bytes records) {
  if (records.empty()) return;
  post(records, [](Destination& destination, Bytes copy) { destination.write_records(copy); });
}

void Spool::begin_piece(Bytes header) {
  post(header, [](Destination& destination, Bytes copy) {
    destination.begin_piece();
    destination.write_header(copy);
  });
}

void Spool::post(Bytes bytes, void (*write)(Destination&, Bytes)) {
  backlog_ += bytes.size();
  writer_.post([this, write, copy = std::string(bytes)] {
    try {
      if (!failed_) write(destination_, copy);
    } catch (...) {
      failure_ = std::current_exception();
      failed_ = true;
    }
    backlog_ -= copy.size();
  });
}

}  // namespace perfpipe::recorder
