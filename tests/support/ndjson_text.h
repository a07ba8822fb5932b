// NDJSON text in and out of sinks, for tests.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <functional>
#include <string>

#include "cli/intake.h"
#include "formats/ndjson/reader.h"
#include "formats/ndjson/writer.h"

namespace perfpipe::testing {

// What `write` puts into an Output.
inline std::string captured_output(const std::function<void(io::Output&)>& write) {
  const Fd file(memfd_create("output", MFD_CLOEXEC));
  io::Output output(Fd(dup(file.get())), "memory");
  write(output);
  output.finish();
  return std::string(io::MappedFile(file).bytes());
}

// The NDJSON of what `emit` gives to a sink.
inline std::string ndjson_of(const std::function<void(Sink&)>& emit) {
  return captured_output([&](io::Output& output) {
    ndjson::Writer writer(output);
    emit(writer);
  });
}

// Reads NDJSON into `sink`, and ends it.
inline void feed_ndjson(std::string_view text, Sink& sink) {
  io::Input input = io::Input::from_bytes(text);
  input.begin_text();
  ndjson::Reader reader;
  cli::Intake intake(
      sink, [](const Damage&, std::string_view) {}, "");
  intake.take(input, false, [&] { reader.read(input, intake); });
  intake.on_end();
}

inline std::string rewritten_ndjson(std::string_view text) {
  return ndjson_of([&](Sink& sink) { feed_ndjson(text, sink); });
}

}  // namespace perfpipe::testing
