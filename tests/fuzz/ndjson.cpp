// Whatever the NDJSON reader makes of any bytes is written in a form that it reads back unchanged.
#include <cstdlib>

#include "base/error.h"
#include "support/ndjson_text.h"

using namespace perfpipe;

extern "C" int LLVMFuzzerTestOneInput(const u8* data, size_t size) {
  std::string written;
  try {
    written = testing::rewritten_ndjson(bytes_of(data, size));
  } catch (const Error&) {
    return 0;  // a refusal, such as of a newer version
  }
  if (testing::rewritten_ndjson(written) != written) std::abort();
  return 0;
}
