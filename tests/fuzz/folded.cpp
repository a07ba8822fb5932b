// Any bytes are read as folded stacks, added up and written, or else refused.
#include "base/error.h"
#include "discard.h"
#include "fold/folded_writer.h"
#include "fold/folder.h"

using namespace perfpipe;

extern "C" int LLVMFuzzerTestOneInput(const u8* data, size_t size) {
  io::Output output = testing::discarding_output();
  const Log log("fuzz", output.fd().get());
  fold::FoldedWriter writer(output, false);
  fold::Folder folder({}, writer, log);
  try {
    io::Input input = io::Input::from_bytes(bytes_of(data, size));
    input.begin_text();
    fold::read_folded(
        input, [&folder](const fold::FoldedLine& line) { folder.on_folded(line); },
        [](const Record& /*damage*/) {});
    writer.write(folder.take_one("").stacks);
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
