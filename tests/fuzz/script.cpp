// Any bytes are read as the text of perf script.
#include "formats/script/reader.h"
#include "named_stacks.h"

using namespace perfpipe;

extern "C" int LLVMFuzzerTestOneInput(const u8* data, size_t size) {
  script::is_script_text(bytes_of(data, size));
  testing::check_named_stacks(script::read, bytes_of(data, size));
  return 0;
}
