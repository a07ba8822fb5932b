// Layouts lead from an offset in a type to the member that lies there.
#pragma once

#include <list>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "code/typeflow/why.h"
#include "code/types/type.h"

namespace perfpipe::typeflow {

using types::Type;

// A part is a type, or a member at any depth within it. The elements of an array are one part.
class Part {
 public:
  explicit Part(const Type& type) : type_(&type) {}

  const Type& type() const { return *type_; }
  const Part* parent() const { return parent_; }
  const types::Member* member() const { return member_; }  // null for a whole type and for a choice
  u64 offset() const { return offset_; }                   // in the whole type
  // The path is as in source code, less the indexes: "stats.misses".
  const std::string& path() const { return path_; }

  // Each member has one child.
  const std::vector<Part>& children() const;
  // A choice stands for overlapping parts that an access cannot tell apart. Its path is "a|b".
  const Part& choice_of(std::span<const Part* const> parts) const;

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

// The way that an instruction uses the bytes tells overlapping members apart.
struct Usage {
  u32 width = 1;
  u64 bits = ~u64{0};  // of the first eight bytes, those that matter
  bool is_plain_store = false;
  bool is_float = false;
  bool is_arithmetic = false;  // on integers
};

// A place lies `offset` plus some multiple of `stride` from the start of an object of `type`.
struct Place {
  const Type* type = nullptr;
  i64 offset = 0;
  i64 stride = 0;
  bool is_in_array = false;  // the object is known to have neighbours of its type

  // Behind an object may lie more of its type, but also bytes that the code casts to another, and
  // h[i + 1].x compiles just as ((struct item*)(h + 1))[i].y does. So an offset wraps around only
  // in a known array, or as in h[i - 1], which nothing but an array explains.
  bool wraps() const;
};

struct Hit {
  Why why = Why::kNoVariable;
  const Part* whole = nullptr;
  const Part* part = nullptr;
  u64 offset = 0;  // in the whole; an index that is not known counts as the first
  // This is the type of what is read there, if it is a pointer, or a union of those that it may be.
  const Type* pointer = nullptr;
  std::string_view variable{};  // that holds or points to a whole without members

  explicit operator bool() const { return why == Why::kNone; }
};

// This owns the parts of all types, so that they can be compared by address.
class Layouts {
 public:
  const Part& whole(const Type& type) { return wholes_.try_emplace(&type, type).first->second; }

  Hit behind_pointer(Place place, const Usage& usage);
  // If the variable is an array, the whole of the hit is its element.
  Hit in_variable(Place place, const Usage& usage);

  const Type& union_of(const std::vector<const Type*>& pointers);

 private:
  std::map<const Type*, Part> wholes_;
  std::map<std::vector<const Type*>, Type> unions_;
};

inline bool same_type(const Type& a, const Type& b) { return a.fingerprint == b.fingerprint; }
// An object also counts as being inside itself, at offset 0.
bool has_inside(const Type& outer, i64 offset, const Type& inner);
// The offsets must be the same place in two elements of one array within the type.
bool are_in_one_array(const Type& type, i64 first, i64 second);

// Of two hits for one access, the one that says more wins. If they contradict, the result fails.
Hit reconcile(const Hit& a, const Hit& b);

// Unlike %, this is never negative.
inline i64 floor_mod(i64 value, i64 divisor) { return (value % divisor + divisor) % divisor; }

}  // namespace perfpipe::typeflow
