#include "event/value.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/text.h"

namespace perfpipe {
namespace {

template <class T>
const T& held_or_empty(const Value::Variant& variant) {
  static const T empty{};
  const T* held = std::get_if<T>(&variant);
  return held != nullptr ? *held : empty;
}

}  // namespace

// Out of line, since every file would otherwise compile its own copy of the recursion.
Fields::Fields() = default;
Fields::Fields(std::initializer_list<Field> fields) : fields_(fields) {}
Fields::Fields(const Fields&) = default;
Fields::Fields(Fields&&) noexcept = default;
Fields& Fields::operator=(const Fields&) = default;
Fields& Fields::operator=(Fields&&) noexcept = default;
Fields::~Fields() = default;

void Fields::add(std::string_view name, Value value) {
  constexpr size_t kUsualCount = 12;
  if (fields_.capacity() == 0) fields_.reserve(kUsualCount);
  fields_.push_back({std::string(name), std::move(value)});
}

void Fields::set(std::string_view name, Value value) {
  const auto field = std::ranges::find(fields_, name, &Field::name);
  if (field == fields_.end()) return add(name, std::move(value));
  field->value = std::move(value);
}

void Fields::erase(std::string_view name) {
  std::erase_if(fields_, [&](const Field& field) { return field.name == name; });
}

void Fields::clear() { fields_.clear(); }

const Value& Fields::operator[](std::string_view name) const {
  static const Value absent;
  const auto field = std::ranges::find(fields_, name, &Field::name);
  return field == fields_.end() ? absent : field->value;
}

Value::Value() = default;
Value::Value(bool flag) : variant_(flag) {}
Value::Value(double number) : variant_(number) {}
Value::Value(Hex pattern) : variant_(pattern) {}
Value::Value(const char* text) : variant_(std::string(text)) {}
Value::Value(std::string_view text) : variant_(std::string(text)) {}
Value::Value(std::string text) : variant_(std::move(text)) {}
Value::Value(Array elements) : variant_(std::move(elements)) {}
Value::Value(Fields fields) : variant_(std::move(fields)) {}
Value::Value(const Value&) = default;
Value::Value(Value&&) noexcept = default;
Value& Value::operator=(const Value&) = default;
Value& Value::operator=(Value&&) noexcept = default;
Value::~Value() = default;

std::optional<u64> Value::to_u64() const {
  if (const auto* number = std::get_if<u64>(&variant_)) return *number;
  if (const auto* pattern = std::get_if<Hex>(&variant_)) return pattern->bits;
  if (const auto* number = std::get_if<i64>(&variant_); number && *number >= 0) return *number;
  if (const auto* real = std::get_if<double>(&variant_); real && *real >= 0 && *real <= 0x1p64) {
    // jq rounds the greatest values up to 2^64.
    return *real == 0x1p64 ? std::numeric_limits<u64>::max() : static_cast<u64>(std::round(*real));
  }
  return text().starts_with("0x") ? parse_hex(text()) : std::nullopt;
}

std::optional<i64> Value::to_i64() const {
  if (const auto* number = std::get_if<i64>(&variant_)) return *number;
  if (const auto* real = std::get_if<double>(&variant_); real && *real < 0 && *real >= -0x1p63) {
    return std::llround(*real);
  }
  return to_u64();
}

bool Value::is_true() const { return held_or_empty<bool>(variant_); }
std::string_view Value::text() const { return held_or_empty<std::string>(variant_); }
const Array& Value::elements() const { return held_or_empty<Array>(variant_); }
const Fields& Value::fields() const { return held_or_empty<Fields>(variant_); }

}  // namespace perfpipe
