// The general form of what a recording says: JSON's data model, with strings that are bytes.
#pragma once

#include <concepts>
#include <initializer_list>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/types.h"

namespace perfpipe {

class Value;
struct Field;
using Array = std::vector<Value>;

// A 64-bit pattern rather than a quantity. It is written as a "0x…" string, which jq cannot round.
struct Hex {
  u64 bits;
};

// Named values, in order.
class Fields {
 public:
  Fields();
  Fields(std::initializer_list<Field> fields);
  Fields(const Fields&);
  Fields(Fields&&) noexcept;
  Fields& operator=(const Fields&);
  Fields& operator=(Fields&&) noexcept;
  ~Fields();

  void add(std::string_view name, Value value);
  // Replaces the field of that name, or adds it.
  void set(std::string_view name, Value value);
  void erase(std::string_view name);
  void clear();

  // A null value if there is no such field.
  const Value& operator[](std::string_view name) const;

  bool empty() const { return fields_.empty(); }
  const std::vector<Field>& all() const { return fields_; }

 private:
  std::vector<Field> fields_;
};

class Value {
 public:
  using Variant =
      std::variant<std::monostate, bool, u64, i64, double, Hex, std::string, Array, Fields>;

  Value();
  Value(bool flag);
  template <std::unsigned_integral T>
  Value(T number) : variant_(u64{number}) {}
  template <std::signed_integral T>
  Value(T number) : variant_(i64{number}) {}
  Value(double number);
  Value(Hex pattern);
  Value(const char* text);
  Value(std::string_view text);
  Value(std::string text);
  Value(Array elements);
  Value(Fields fields);
  Value(const Value&);
  Value(Value&&) noexcept;
  Value& operator=(const Value&);
  Value& operator=(Value&&) noexcept;
  ~Value();

  const Variant& variant() const { return variant_; }
  bool is_null() const { return variant_.index() == 0; }

  // These read a value the same whether it came from raw frames or through NDJSON and jq: a number
  // may be a Hex, a "0x…" string or a whole double. A value of another kind reads as absent.
  std::optional<u64> to_u64() const;
  std::optional<i64> to_i64() const;
  bool is_true() const;
  std::string_view text() const;
  const Array& elements() const;
  const Fields& fields() const;
  const Value& operator[](std::string_view name) const { return fields()[name]; }

 private:
  Variant variant_;
};

struct Field {
  std::string name;
  Value value;
};

}  // namespace perfpipe
