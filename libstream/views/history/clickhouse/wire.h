// Inserts go in ClickHouse's Native format, since a block that is cut short is refused whole.
// Replies come as RowBinary.
#pragma once

#include <string>
#include <vector>

#include "base/cursor.h"
#include "base/hash.h"

namespace perfpipe::history::clickhouse {

struct ColumnType {
  std::string_view name;
  std::string_view type;
};

// A block takes its rows value by value, in the order of its columns.
class Block {
 public:
  explicit Block(std::span<const ColumnType> types) : types_(types), columns_(types.size()) {}

  void add(const auto& value) { append(next_column().values, value); }
  // Each element is `of(item)`.
  void add_array(const auto& items, auto of) {
    Column& column = next_column();
    for (const auto& item : items) append(column.values, of(item));
    append(column.ends, column.element_count += std::size(items));
  }

  size_t row_count() const { return value_count_ / columns_.size(); }
  std::string encode() const;

 private:
  struct Column {
    std::string ends;  // of each row's elements, in an array
    std::string values;
    u64 element_count = 0;
  };

  Column& next_column() { return columns_[value_count_++ % columns_.size()]; }
  static void append(std::string& bytes, u64 number) { bytes += bytes_of(&number); }
  static void append(std::string& bytes, Fingerprint id) { bytes += bytes_of(&id); }
  static void append(std::string& bytes, std::string_view text);

  std::span<const ColumnType> types_;
  std::vector<Column> columns_;
  size_t value_count_ = 0;
};

// These throw Malformed if the reply is too short.
class Reply {
 public:
  explicit Reply(std::string bytes) : bytes_(std::move(bytes)), in_(bytes_) {}
  Reply(const Reply&) = delete;

  bool has_more() const { return !in_.empty(); }
  u64 number() { return in_.read<u64>("the server's reply"); }
  Fingerprint id() { return {number(), number()}; }
  u64 array_size();
  std::string_view text() { return in_.take(array_size(), "the server's reply"); }

 private:
  std::string bytes_;
  Cursor in_;
};

// The result is a string in SQL, whatever bytes the text has.
std::string literal(std::string_view text);

}  // namespace perfpipe::history::clickhouse
