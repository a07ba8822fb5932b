#pragma once

#include <string>

#include "base/fd.h"

namespace perfpipe::recorder {

// The stream goes to standard output ("-"), a device or FIFO, or a file of its own.
class Destination {
 public:
  // This refuses a terminal. A file is written under another name until commit, so a recording that
  // never starts replaces nothing.
  Destination(std::string path, bool has_pieces);
  Destination(const Destination&) = delete;
  Destination& operator=(const Destination&) = delete;
  ~Destination();

  bool is_standard_output() const { return is_standard_output_; }
  const std::string& name() const { return name_; }

  // This makes a file readable by its owner alone. It returns false if that is not allowed.
  bool make_private() const;
  // This gives the file its name, and keeps what had that name as NAME.old.
  void commit();

  // These throw OutputClosed or Error. A file is then cut back to its last whole record.
  void write_header(Bytes header) const;
  void write_records(Bytes records) const;

  // With pieces, a file gets the name NAME.TIME once it is whole. This does so, and starts the
  // next.
  void begin_piece();

  bool has_lost_its_reader() const;
  // This lets the reader see the end.
  void close();

 private:
  void open_path();
  void name_piece();
  void write(Bytes bytes, size_t (*usable_size)(Bytes written)) const;

  std::string name_;
  std::string draft_path_;
  Fd fd_;
  bool has_pieces_;
  u64 last_piece_time_ = 0;  // in hundredths of a second
  bool is_standard_output_ = false;
  bool is_regular_file_ = false;
};

}  // namespace perfpipe::recorder
