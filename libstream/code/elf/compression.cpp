#include "code/elf/compression.h"

#include <isa-l/igzip_lib.h>
#include <lzma.h>
#include <zstd.h>

#include <limits>
#include <memory>

namespace perfpipe::elf {
namespace {

using Take = std::function<bool(Bytes)>;

constexpr size_t kPartSize = size_t{256} << 10;
constexpr size_t kMaxImageSize = size_t{256} << 20;

// ISA-L inflates faster than zlib and, unlike libdeflate, in parts; distributions compress all
// their DWARF.
bool inflate(u32 wrapper, Bytes input, char* part, const Take& take) {
  if (input.size() > std::numeric_limits<u32>::max()) return false;
  const auto state = std::make_unique<inflate_state>();
  isal_inflate_init(state.get());
  state->crc_flag = wrapper;
  state->next_in = reinterpret_cast<u8*>(const_cast<char*>(input.data()));
  state->avail_in = static_cast<u32>(input.size());
  do {
    state->next_out = reinterpret_cast<u8*>(part);
    state->avail_out = kPartSize;
    if (isal_inflate(state.get()) != ISAL_DECOMP_OK) return false;
    if (!take({part, kPartSize - state->avail_out})) return false;
  } while (state->block_state != ISAL_BLOCK_FINISH && state->avail_out == 0);
  return state->block_state == ISAL_BLOCK_FINISH;
}

bool unzstd(Bytes input, char* part, const Take& take) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                     ZSTD_freeDCtx);
  ZSTD_inBuffer in{input.data(), input.size(), 0};
  while (true) {
    ZSTD_outBuffer out{part, kPartSize, 0};
    const size_t wanted = ZSTD_decompressStream(context.get(), &out, &in);
    if (ZSTD_isError(wanted) != 0 || !take({part, out.pos})) return false;
    if (in.pos == in.size && (wanted == 0 || out.pos < out.size)) return wanted == 0;
  }
}

bool unxz(Bytes input, char* part, const Take& take) {
  lzma_stream stream{};
  const std::unique_ptr<lzma_stream, decltype(&lzma_end)> ender(&stream, lzma_end);
  lzma_ret status = lzma_stream_decoder(&stream, kMaxImageSize, 0);
  stream.next_in = reinterpret_cast<const u8*>(input.data());
  stream.avail_in = input.size();
  while (status == LZMA_OK) {
    stream.next_out = reinterpret_cast<u8*>(part);
    stream.avail_out = kPartSize;
    status = lzma_code(&stream, LZMA_FINISH);
    if (!take({part, kPartSize - stream.avail_out})) return false;
  }
  return status == LZMA_STREAM_END;
}

}  // namespace

bool decompress(Codec codec, Bytes input, const Take& take) {
  const auto part = std::make_unique_for_overwrite<char[]>(kPartSize);
  switch (codec) {
    case Codec::kZlib: return inflate(ISAL_ZLIB, input, part.get(), take);
    case Codec::kGzip: return inflate(ISAL_GZIP, input, part.get(), take);
    case Codec::kZstd: return unzstd(input, part.get(), take);
    case Codec::kXz: return unxz(input, part.get(), take);
  }
  return false;
}

std::optional<std::string> decompress_image(Codec codec, Bytes input) {
  std::string image;
  const bool whole = decompress(codec, input, [&image](Bytes part) {
    if (part.size() > kMaxImageSize - image.size()) return false;
    image += part;
    return true;
  });
  return whole ? std::optional(std::move(image)) : std::nullopt;
}

}  // namespace perfpipe::elf
