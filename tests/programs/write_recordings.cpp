// Fills the current folder with recordings of every container and content, for tests of the tools
// and as seeds for fuzzing.
#include <fstream>

#include "support/sample_recordings.h"

using namespace perfpipe;
using namespace perfpipe::testing;

namespace {

void write_both_modes(const std::string& name, const RecordingBuilder& builder) {
  std::ofstream(name + ".data") << builder.file();
  std::ofstream(name + ".pipe") << builder.pipe();
}

RecordingBuilder with_stacks(RecordingBuilder b = {}) {
  b.data = b.comm("app", 1) + b.mmap2("/bin/app", 2) +
           b.sample(30, 7, {kUserMarker, 0x1000, 0x1100}) +
           b.sample(20, 7, {kKernelMarker, 0xf1, kUserDeferredMarker, 9}) + b.round() +
           b.deferred_chain(25, 7, 9, {0x1200}) + b.round();
  return b;
}

RecordingBuilder without_deferred_chain() {
  RecordingBuilder b;
  b.data = b.comm("app", 1) + b.sample(20, 7, {kKernelMarker, 0xf1, kUserDeferredMarker, 9});
  return b;
}

RecordingBuilder compressed(RecordingBuilder b) {
  b.data = b.compressed(b.data, 81, 50) + b.compressed(b.sample(40), 83, 50);
  return b;
}

}  // namespace

int main() {
  write_both_modes("chain-never-came", without_deferred_chain());
  write_both_modes("everything", with_everything());
  write_both_modes("full-samples", with_full_samples());
  write_both_modes("stacks", with_stacks());
  write_both_modes("big-endian", with_stacks({.order = std::endian::big, .long_size = 4}));
  write_both_modes("oldest",
                   with_stacks({.header_size = 56, .attr_size = 64, .has_old_magic = true}));
  write_both_modes("compressed", compressed(with_stacks()));

  RecordingBuilder traced{.events = {tracepoint_event()}};
  traced.features[1] = traced.tracing_data(
      "fs", tracepoint_format(
                R"("%*d %s %s", 2, (int)REC->pair[1] / 2, __print_hex(REC->name, REC->pid),)"
                R"( REC->pid ? __print_flags(REC->pid, "|", { 1, "A" }) : __get_str(path))"));
  traced.data = tracepoint_sample(traced, 10, tracepoint_payload(traced, 3));
  write_both_modes("tracepoint", traced);
}
