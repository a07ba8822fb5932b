#pragma once

#include "formats/perfdata/container/decompressor.h"
#include "formats/perfdata/container/framer.h"
#include "formats/perfdata/container/orderer.h"

namespace perfpipe::perfdata {

// Walks one stream of records. It opens the compressed ones, and sends the kernel's to the orderer
// and the recorder's straight to the decoder.
class Scanner {
 public:
  // Round markers mean nothing in a stream that is one of several.
  enum class Rounds : u8 { kUse, kIgnore };

  Scanner(Source& source, std::endian order, Rounds rounds, BlockPool& pool, Orderer& orderer,
          Decoder& decoder)
      : framer_(source, order),
        order_(order),
        rounds_(rounds),
        pool_(pool),
        orderer_(orderer),
        decoder_(decoder) {}

  // Reads one more window, or compressed record. It returns false at the end of the recording, and
  // once the decoder has all that it wants. Throws Malformed where no more records can be found.
  bool advance();

 private:
  struct Decompressed {
    Decompressed(BlockPool& pool, std::endian order);

    Decompressor decompressor;
    BufferedSource source;
    Framer framer;
    u64 offset = 0;  // of the latest compressed record
  };

  void route(const RawRecord& record, const Source& source, bool decompressed);
  void scan_compressed(const RawRecord& compressed);
  void limit_memory();

  Framer framer_;
  std::endian order_;
  Rounds rounds_;
  BlockPool& pool_;
  Orderer& orderer_;
  Decoder& decoder_;
  std::optional<Decompressed> decompressed_;
};

}  // namespace perfpipe::perfdata
