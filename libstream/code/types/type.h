// Data types are plain values here, with typedefs and qualifiers seen through.
#pragma once

#include <string>
#include <vector>

#include "base/types.h"

namespace perfpipe::types {

struct Type;

struct Member {
  std::string name;       // empty for a base class and for an anonymous struct or union
  std::string type_name;  // as declared, so perhaps a typedef's
  const Type* type = nullptr;
  u64 offset = 0;
  u64 size = 0;       // of a bit-field: the bytes that hold any of its bits
  u32 first_bit = 0;  // of a bit-field, from the lowest bit of the byte at `offset`
  u32 bit_size = 0;   // 0 unless it is a bit-field
  bool is_base = false;
};

struct Type {
  enum class Kind : u8 {
    kOpaque,  // void, or declared and nowhere defined
    kInteger,
    kFloat,
    kPointer,  // or reference
    kStruct,   // or class
    kUnion,    // or a Rust enum, whose members are its tag and its variants
    kArray,
    kFunction,
  };

  Kind kind = Kind::kOpaque;
  std::string name;  // such as "struct ns::node", "long int" or "char*"
  u64 size = 0;      // 0 if unknown, as for an array without a bound
  // The copies of one type that different units hold have the same fingerprint.
  u64 fingerprint = 0;
  const Type* element = nullptr;  // of an array, with all dimensions taken as one
  std::vector<Member> members;    // by offset
  const Type* stored = nullptr;   // of a buffer of bytes in which one object is built
  bool is_signed = false;
  bool is_sequence = false;                // a vector, slice or the like: it points into an array
  bool has_virtual_base = false;           // which is no member, since its place varies
  std::vector<std::string> typedef_names;  // those that it has been reached through

  bool has_members() const { return kind == Kind::kStruct || kind == Kind::kUnion; }
  // An object may be longer than `size` if it ends in a flexible array, or in the array of one
  // element that older code uses for the same purpose.
  bool is_open_ended() const {
    if (kind == Kind::kArray) return size <= element->size;
    return kind == Kind::kStruct && !members.empty() && members.back().type->is_open_ended();
  }
  const Type& without_array() const { return kind == Kind::kArray ? *element : *this; }
};

}  // namespace perfpipe::types
