// From an offset in a type to the member that lies there.
#pragma once

#include <list>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "code/types/type.h"
#include "views/datatype/why.h"

namespace perfpipe::datatype {

using types::Type;

// A type, or a member at any depth within it. The elements of an array are one part.
class Part {
 public:
  explicit Part(const Type& type) : type_(&type) {}

  const Type& type() const { return *type_; }
  const Part* parent() const { return parent_; }
  const types::Member* member() const { return member_; }  // null for a whole type and for a choice
  u64 offset() const { return offset_; }                   // in the whole type
  // As source code would reach it, less the indexes: "stats.misses".
  const std::string& path() const { return path_; }

  // One for each member.
  const std::vector<Part>& children() const;
  // Stands for overlapping parts that an access cannot tell apart, with a path such as "a|b".
  const Part& choice_of(std::span<const Part* const> parts) const;
  const std::list<Part>& choices() const { return choices_; }

 private:
  const Type* type_;
  const Part* parent_ = nullptr;
  const types::Member* member_ = nullptr;
  u64 offset_ = 0;
  std::string path_;
  std::vector<const Part*> alternatives_;
  mutable std::vector<Part> children_;
  mutable std::list<Part> choices_;
};

// What an instruction does with the bytes, which tells overlapping members apart.
struct Usage {
  u32 width = 1;
  u64 bits = ~u64{0};  // of the first eight bytes, those that matter
  bool is_plain_store = false;
  bool is_float = false;
};

// `offset` plus some multiple of `stride`, from the start of an object of `type`.
struct Place {
  const Type* type = nullptr;
  i64 offset = 0;
  i64 stride = 0;
};

struct Hit {
  Why why = Why::kNoVariable;
  const Part* whole = nullptr;
  const Part* part = nullptr;
  u64 offset = 0;                 // in the whole; an index that is not known counts as the first
  const Type* pointer = nullptr;  // the type of what is read there, if it is a pointer

  explicit operator bool() const { return why == Why::kNone; }
};

// Owns the parts of all types.
class Layouts {
 public:
  const Part& whole(const Type& type) { return wholes_.try_emplace(&type, type).first->second; }

  // For a place that a pointer leads to. Objects of the same type may lie beside it, but so may the
  // rest of a derived class or of a container, so only whole strides lead to the neighbours.
  Hit behind_pointer(Place place, const Usage& usage);
  // For a place in a variable. The whole of the hit is the element, if the variable is an array.
  Hit in_variable(Place place, const Usage& usage);

 private:
  std::map<const Type*, Part> wholes_;
};

inline bool same_type(const Type& a, const Type& b) { return a.fingerprint == b.fingerprint; }
// Whether an object of type `outer` has, or is, one of type `inner` at `offset`.
bool has_inside(const Type& outer, i64 offset, const Type& inner);
// Whether both offsets are the same place in two elements of one array within the type.
bool are_in_one_array(const Type& type, i64 first, i64 second);

// Of two accounts of one access, the one that says more; a failure if they contradict each other.
Hit reconcile(const Hit& a, const Hit& b);

// The remainder that is never negative.
inline i64 floor_mod(i64 value, i64 divisor) { return (value % divisor + divisor) % divisor; }

}  // namespace perfpipe::datatype
