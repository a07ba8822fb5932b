#include "formats/perfdata/field_reader.h"

#include <utility>

#include "base/error.h"
#include "formats/perfdata/limits.h"

namespace perfpipe::perfdata {
namespace {

template <class T>
T add_number(FieldReader& reader, const char* name) {
  const T value = reader.in.read<T>(name);
  reader.add(name, value);
  return value;
}

}  // namespace

u64 FieldReader::uint16(const char* name) { return add_number<u16>(*this, name); }
u64 FieldReader::uint32(const char* name) { return add_number<u32>(*this, name); }
u64 FieldReader::uint64(const char* name) { return add_number<u64>(*this, name); }
i64 FieldReader::int32(const char* name) { return add_number<i32>(*this, name); }
i64 FieldReader::int64(const char* name) { return add_number<i64>(*this, name); }

u64 FieldReader::hex64(const char* name) {
  const u64 bits = in.read<u64>(name);
  add(name, Hex{bits});
  return bits;
}

void FieldReader::text(const char* name, size_t room) {
  add(name, in.padded_string(std::min(room, in.remaining()), name));
}

void FieldReader::string(const char* name) { add(name, read_string(name)); }

Value FieldReader::read_string(const char* name) {
  return in.padded_string(in.read<u32>(name), name);
}

Value FieldReader::read_strings(const char* name) {
  return array(in.read<u32>(name), [name](FieldReader& r) { return r.read_string(name); });
}

void FieldReader::add(std::string_view name, Value value) {
  count_value();
  fields.add(name, std::move(value));
}

void FieldReader::add_if(std::string_view name, bool flag) {
  if (flag) add(name, true);
}

void FieldReader::skip(u64 size) { in.take(size, "padding"); }

Fields FieldReader::object(const Layout& layout) {
  Fields outer = std::exchange(fields, {});
  layout(*this);
  return std::exchange(fields, std::move(outer));
}

Array FieldReader::array(u64 count, const Element& element) {
  Array elements;
  while (elements.size() < count) {
    count_value();
    elements.push_back(element(*this));
  }
  return elements;
}

Array FieldReader::objects(u64 count, const Layout& layout) {
  return array(count, [&layout](FieldReader& r) { return r.object(layout); });
}

Array FieldReader::objects32(const Layout& layout) {
  return objects(in.read<u32>("count"), layout);
}

Array FieldReader::objects64(const Layout& layout) {
  return objects(in.read<u64>("count"), layout);
}

Array FieldReader::numbers64(u64 count, const char* name) {
  return array(count, [name](FieldReader& r) { return r.in.read<u64>(name); });
}

Array FieldReader::patterns64(u64 count, const char* name) {
  return array(count, [name](FieldReader& r) { return Hex{r.in.read<u64>(name)}; });
}

void FieldReader::count_value() {
  if (++value_count_ > kMaxValues) {
    throw Malformed(in.offset(), "more values than the limit of {}", kMaxValues);
  }
}

}  // namespace perfpipe::perfdata
