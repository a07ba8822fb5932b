// Any bytes are read as a pprof profile.
#include "formats/pprof/reader.h"
#include "named_stacks.h"

using namespace perfpipe;

extern "C" int LLVMFuzzerTestOneInput(const u8* data, size_t size) {
  pprof::is_profile(bytes_of(data, size));
  testing::check_named_stacks(pprof::read, bytes_of(data, size));
  return 0;
}
