#include "code/elf/compression.h"

#include <gtest/gtest.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

namespace perfpipe::elf {
namespace {

std::string compressed(Codec codec, const std::string& text) {
  std::string output(text.size() + 1024, '\0');
  auto* to = reinterpret_cast<u8*>(output.data());
  const auto* from = reinterpret_cast<const u8*>(text.data());
  size_t size = 0;
  if (codec == Codec::kZstd) {
    size = ZSTD_compress(to, output.size(), from, text.size(), 1);
  } else if (codec == Codec::kXz) {
    EXPECT_EQ(lzma_easy_buffer_encode(0, LZMA_CHECK_CRC32, nullptr, from, text.size(), to, &size,
                                      output.size()),
              LZMA_OK);
  } else {
    size = output.size();
    compress(to, &size, from, text.size());
  }
  return output.substr(0, size);
}

TEST(Compression, RestoresOutputOfAnySizeAndRefusesCutInput) {
  constexpr size_t kPart = size_t{256} << 10;
  for (const Codec codec : {Codec::kZlib, Codec::kZstd, Codec::kXz}) {
    for (const size_t size : {size_t{0}, size_t{1}, kPart - 1, kPart, kPart + 1, 2 * kPart}) {
      std::string text;
      while (text.size() < size) text += std::to_string(text.size() % 999);
      text.resize(size);
      const std::string packed = compressed(codec, text);
      EXPECT_TRUE(decompress_image(codec, packed) == text) << size;
      EXPECT_FALSE(decompress_image(codec, packed.substr(0, packed.size() - 1))) << size;
    }
    EXPECT_FALSE(decompress_image(codec, ""));
  }
}

}  // namespace
}  // namespace perfpipe::elf
