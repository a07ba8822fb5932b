// Any bytes are read as folded stacks, added up and written, or else refused.
#include "base/error.h"
#include "discard.h"
#include "formats/folded/reader.h"
#include "formats/folded/writer.h"
#include "profile/aggregator.h"

using namespace perfpipe;

extern "C" int LLVMFuzzerTestOneInput(const u8* data, size_t size) {
  io::Output output = testing::discarding_output();
  const Log log("fuzz", output.fd().get());
  folded::Writer writer(output, false);
  profile::Aggregator aggregator({}, writer, log);
  try {
    io::Input input = io::Input::from_bytes(bytes_of(data, size));
    input.begin_text();
    folded::read_folded(
        input, [&aggregator](const profile::NamedStack& line) { aggregator.add(line); },
        [](const Damage& /*damage*/) {});
    writer.write(aggregator.take_one("").stacks);
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
