// The one table of input formats: how each is recognised, and which reader takes it.
#pragma once

#include "event/sink.h"
#include "formats/ndjson/reader.h"
#include "io/input.h"

namespace perfpipe::readers {

// A format is told from at most this many bytes.
inline constexpr size_t kPrefixSize = size_t{256} << 10;

// What an input holds decides which tools can use it.
enum class Content : u8 { kNothing, kRawEvents, kDecodedEvents, kFoldedStacks, kElf, kOther };

// What a reader keeps from one input to the next, since a recording may go on through several.
struct State {
  Interest interest;
  ndjson::Reader ndjson;
};

// The bytes that have arrived so far.
struct Prefix {
  Bytes bytes;
  bool is_complete;  // the input has ended, or has reached kPrefixSize
};

// A test may answer kYes or kNo only if no later byte could change the answer. That is why the
// result cannot depend on how a pipe delivers the bytes.
enum class Match : u8 { kNo, kYes, kNeedsMore };

struct Format {
  Content content;
  bool is_text;  // the test sees UTF-8, with no byte order mark
  Match (*test)(const Prefix&);
  void (*read_events)(io::Input&, Sink&, State&) = nullptr;
  std::string_view name = {};      // for messages
  std::string_view unpacker = {};  // the command that decompresses it
};

// Waits for no more bytes than settle the question. The input is then read without its gzip or
// zstd compression, and a text without its byte order mark.
const Format& format_of(io::Input& input);

}  // namespace perfpipe::readers
