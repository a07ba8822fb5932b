#include "views/history/clickhouse/wire.h"

#include <protozero/buffer_string.hpp>
#include <protozero/varint.hpp>

#include "base/error.h"

namespace perfpipe::history::clickhouse {

void Block::append(std::string& bytes, std::string_view text) {
  protozero::add_varint_to_buffer(&bytes, text.size());
  bytes += text;
}

std::string Block::encode() const {
  std::string bytes;
  protozero::add_varint_to_buffer(&bytes, columns_.size());
  protozero::add_varint_to_buffer(&bytes, row_count());
  for (size_t i = 0; i < columns_.size(); ++i) {
    append(bytes, types_[i].name);
    append(bytes, types_[i].type);
    (bytes += columns_[i].ends) += columns_[i].values;
  }
  return bytes;
}

u64 Reply::array_size() {
  u64 size = 0;
  for (unsigned shift = 0; shift < 64; shift += 7) {
    const u8 byte = in_.read<u8>("the server's reply");
    size |= u64{byte & 0x7fU} << shift;
    if (byte < 0x80) break;
  }
  return size;
}

std::string literal(std::string_view text) {
  std::string sql = "'";
  for (const unsigned char byte : text) {
    sql += std::isalnum(byte) != 0 ? std::string(1, byte) : fmt::format("\\x{:02x}", byte);
  }
  return sql + "'";
}

}  // namespace perfpipe::history::clickhouse
