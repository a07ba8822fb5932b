// Any bytes that start with perf's magic are read without an exception: faults become `damage`.
#include <unistd.h>

#include "discard.h"
#include "formats/ndjson/writer.h"
#include "formats/perfdata/reader.h"

using namespace perfpipe;

namespace {

// A pipe is read through buffers and a file through a mapping, so the size picks one.
io::Input input_of(Bytes bytes) {
  int ends[2];
  if (bytes.size() % 2 == 0 || pipe2(ends, O_NONBLOCK) != 0) return io::Input::from_bytes(bytes);
  const Fd writer(ends[1]);
  io::Input input(Fd{ends[0]}, "pipe");
  return write_all(writer.get(), bytes) ? std::move(input) : io::Input::from_bytes(bytes);
}

}  // namespace

// libtraceevent drops a token when it gives up on a format, which happens once for each at most.
extern "C" const char* __lsan_default_suppressions() { return "leak:libtraceevent.so"; }

extern "C" int LLVMFuzzerTestOneInput(const u8* data, size_t size) {
  const Bytes bytes = bytes_of(data, size);
  if (!perfdata::has_magic(bytes)) return 0;
  io::Input input = input_of(bytes);
  io::Output output = testing::discarding_output();
  ndjson::Writer writer(output);
  perfdata::read(input, writer);
  return 0;
}
