#pragma once

#include <functional>

#include "base/cursor.h"
#include "event/value.h"

namespace perfpipe::perfdata {

// Turns a layout into named fields, one call for each, in the order of the bytes. A field's name
// in the output is also its name in the message when it does not fit. Throws Malformed.
class FieldReader {
 public:
  using Layout = std::function<void(FieldReader&)>;
  using Element = std::function<Value(FieldReader&)>;

  explicit FieldReader(Cursor cursor) : in(cursor) {}

  // These add a field and return its value.
  u64 uint16(const char* name);
  u64 uint32(const char* name);
  u64 uint64(const char* name);
  i64 int32(const char* name);
  i64 int64(const char* name);
  u64 hex64(const char* name);

  // Reads a string that is padded to `room` bytes, or to the end if that comes first.
  void text(const char* name, size_t room = Bytes::npos);
  // perf's own strings have a 32-bit length before them, and its lists of them a 32-bit count.
  void string(const char* name);
  Value read_string(const char* name);
  Value read_strings(const char* name);

  void add(std::string_view name, Value value);
  void add_if(std::string_view name, bool flag);
  void skip(u64 size);

  Fields object(const Layout& layout);
  Array array(u64 count, const Element& element);
  Array objects(u64 count, const Layout& layout);
  // Reads a count, then that many objects.
  Array objects32(const Layout& layout);
  Array objects64(const Layout& layout);
  Array numbers64(u64 count, const char* name);
  Array patterns64(u64 count, const char* name);

  Cursor in;
  Fields fields;

 private:
  void count_value();

  u64 value_count_ = 0;
};

}  // namespace perfpipe::perfdata
