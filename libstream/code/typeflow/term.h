// A term is what is known of a register's or stack slot's value on every path that leads to it.
#pragma once

#include <string>

#include "code/typeflow/layout.h"

namespace perfpipe::typeflow {

// The value is base + offset + stride * k, for some whole number k. The default is "any number",
// which is also what a pointer of unknown type counts as.
struct Term {
  enum class Base : u8 {
    kZero,
    kObject,    // the start of an object of `type`
    kOneOf,     // what one of the pointers in the union `type` points to
    kStack,     // the CFA, or a stack pointer that has been aligned
    kImage,     // where the file is loaded; with a negative offset, the thread pointer
    kDistance,  // made of two pointers: added to a third, it leads out of that one's object
  };

  Base base = Base::kZero;
  bool is_in_array = false;    // kObject: it is known to have neighbours of its type
  u32 frame = 0;               // kStack: 0 for the CFA, else it tells one alignment from another
  u32 symbol = 0;              // terms with the same symbol, unless it is 0, have the same k
  const Type* type = nullptr;  // for kStack and kImage, that of the variable at `start`, if any
  i64 start = 0;
  i64 anchor = 0;  // kStack and kImage: the address that was taken
  i64 offset = 0;  // in a loop, that of the first round
  i64 stride = 1;
  std::string_view name{};  // kObject: the variable or member that held the pointer

  static Term number(i64 value);
  static Term stack(i64 offset, u32 frame = 0);
  static Term image(i64 address);
  // A pointer to a type of which nothing is known counts as any number.
  static Term pointer_to(const Type& type);

  bool is_number() const { return base == Base::kZero; }
  bool is_exact() const { return stride == 0; }
  bool is(Base wanted) const { return base == wanted; }
  Place place() const { return {type, offset, stride, is_in_array}; }

  bool operator==(const Term&) const = default;
};

Term operator+(const Term& a, const Term& b);
Term operator-(const Term& a, const Term& b);
Term operator*(const Term& a, const Term& b);

// The meet is what holds of both terms. `earlier` is the one that was reached first.
Term meet(const Term& earlier, const Term& later);

// DWARF says that the `tracked` value is the pointer `declared`. Where the two agree, the result
// keeps what tracking knew of the enclosing struct or array.
Term refine(const Term& tracked, const Term& declared);

std::string describe(const Term& term);

}  // namespace perfpipe::typeflow
