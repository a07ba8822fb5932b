#pragma once

#include <memory>

#include "formats/tracepoint/tracing_data.h"

namespace perfpipe::tracepoint {

// This reads tracepoint payloads with libtraceevent. A format is parsed at its first sample.
class Tracepoints {
 public:
  explicit Tracepoints(TracingData data);
  ~Tracepoints();

  // This adds `fields`, and the kernel's wording of them as `trace`. It returns false if the format
  // is not known or the payload does not fit it.
  bool describe(u64 config, Bytes payload, Fields& details);

 private:
  class Library;

  TracingData data_;
  std::unique_ptr<Library> library_;
};

}  // namespace perfpipe::tracepoint
