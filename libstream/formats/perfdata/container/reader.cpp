#include "formats/perfdata/reader.h"

#include <algorithm>

#include "base/error.h"
#include "formats/perfdata/container/directory.h"
#include "formats/perfdata/container/file_header.h"
#include "formats/perfdata/container/scanner.h"
#include "formats/perfdata/features.h"

namespace perfpipe::perfdata {
namespace {

// Reads one stream to its end. `size` is that of a mapped file, else 0. It returns false after
// damage.
bool read_stream(const io::Input& input, Source& source, std::endian order, u64 size,
                 BlockPool& pool, Decoder& decoder) {
  Orderer orderer(decoder);
  Scanner scanner(source, order, Scanner::Rounds::kUse, pool, orderer, decoder);
  const bool is_whole = decoder.attempt([&] {
    while (scanner.advance()) {
      if (size != 0) input.report_progress(source.offset(), size);
    }
  });
  orderer.release(Orderer::kEndOfTime);
  return is_whole && decoder.attempt([&] { source.expect_unchanged(); });
}

void read_file_mode(io::Input& input, Decoder& decoder) {
  const io::MappedFile file = input.map();
  const FileHeader header = FileHeader::parse(file.bytes());
  const Section data = read_head(file.bytes(), header, decoder);
  if (decoder.is_done()) return;
  if (std::ranges::count(header.features, feature::kDirFormat) != 0) {
    decoder.note_damage(data.offset + data.size,
                        "the samples are in the files beside this one; name their directory");
  }
  BlockPool pool;
  MappedSource source(file, data.offset, data.offset + data.size);
  read_stream(input, source, header.order, file.bytes().size(), pool, decoder);
}

// Recordings in pipe mode have no size, so several may follow each other.
void read_pipe_mode(const io::Input& input, Source& source, u64 size, BlockPool& pool, Sink& sink,
                    const Interest& interest) {
  for (bool more = true; more;) {
    Decoder decoder(sink, interest);
    more = false;
    decoder.attempt([&] {
      while (source.window().size() < Preamble::kSize && source.extend()) continue;
      const Preamble preamble = Preamble::parse(source.window(), source.offset());
      if (!preamble.is_pipe_mode()) {
        throw Malformed(source.offset(), "a recording in file mode cannot follow another");
      }
      source.consume(Preamble::kSize);
      if (!read_stream(input, source, preamble.order, size, pool, decoder)) return;
      decoder.expect_end(source.offset());
      more = !decoder.is_done() && has_magic(source.window());
    });
    decoder.finish();
  }
}

bool starts_pipe_mode(Bytes start) {
  if (start.size() < Preamble::kSize) return false;
  const u64 size = load<u64>(start.data() + kMagicSize);
  return size == Preamble::kSize || byte_swapped(size) == Preamble::kSize;
}

}  // namespace

bool has_magic(Bytes start) {
  const Bytes magic = start.substr(0, kMagicSize);
  return magic == "PERFILE2" || magic == "2ELIFREP" || magic == "PERFFILE" || magic == "ELIFFREP";
}

void read(io::Input& input, Sink& sink, const Interest& interest) {
  if (input.is_directory()) return read_directory(input, sink, interest);
  const Bytes start = input.peek(Preamble::kSize);
  if (!has_magic(start)) throw Error("{} is not a perf recording", input.name());

  BlockPool pool;
  if (!starts_pipe_mode(start)) {
    Decoder decoder(sink, interest);
    decoder.attempt([&] { read_file_mode(input, decoder); });
    decoder.finish();
  } else if (input.is_regular_file()) {
    const io::MappedFile file = input.map();
    MappedSource source(file, 0, file.bytes().size());
    read_pipe_mode(input, source, file.bytes().size(), pool, sink, interest);
  } else {
    BufferedSource source(pool, [&input](std::span<char> into) { return input.read_some(into); });
    read_pipe_mode(input, source, 0, pool, sink, interest);
  }
}

}  // namespace perfpipe::perfdata
