#pragma once

#include <vector>

#include "base/cursor.h"

namespace perfpipe::perfdata {

class Decoder;

// Every recording starts with these bytes, and they are all the header that pipe mode has.
struct Preamble {
  static constexpr size_t kSize = 16;

  std::endian order;
  u64 header_size;

  // Throws Malformed.
  static Preamble parse(Bytes start, u64 offset = 0);
  bool is_pipe_mode() const { return header_size == kSize; }
};

struct Section {
  static constexpr size_t kSize = 16;

  u64 offset = 0;
  u64 size = 0;

  static Section read(Cursor& in, const char* what);
  bool lies_in(Bytes file) const { return offset <= file.size() && size <= file.size() - offset; }
  // Throws Malformed unless it lies in the file.
  Cursor open(Bytes file, std::endian order, const char* what) const;
};

struct FileHeader {
  std::endian order;
  u64 attr_stride = 0;
  Section attrs;
  Section data;
  Section event_types;
  std::vector<unsigned> features;  // in the order of their table, which follows the data

  // Throws Malformed.
  static FileHeader parse(Bytes file);

  Section feature_table() const {
    return {data.offset + data.size, features.size() * Section::kSize};
  }
  // A file is unfinished if the recorder never came back to fill in the size of the data.
  bool is_finished(Bytes file) const;
};

// Passes on all that a file holds besides its records, and returns where those lie.
Section read_head(Bytes file, const FileHeader& header, Decoder& decoder);

}  // namespace perfpipe::perfdata
