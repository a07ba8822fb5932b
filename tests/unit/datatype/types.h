// Types made by hand, as DWARF would give them.
#pragma once

#include <deque>

#include "base/hash.h"
#include "code/typeflow/layout.h"

namespace perfpipe::typeflow {

class Types {
 public:
  struct Declared {
    std::string name;
    const Type* type;
    u64 offset;
  };

  const Type* number(const std::string& name, u64 size) {
    return &add(Type::Kind::kInteger, name, size);
  }

  const Type* array(const Type* element, u64 count) {
    Type& type = add(Type::Kind::kArray, element->name + "[]", element->size * count);
    type.element = element;
    return &type;
  }

  const Type* record(const std::string& name, u64 size, const std::vector<Declared>& members) {
    Type& type = add(Type::Kind::kStruct, name, size);
    for (const Declared& one : members) {
      type.members.push_back({one.name, one.type->name, one.type, one.offset, one.type->size});
    }
    return &type;
  }

 private:
  Type& add(Type::Kind kind, const std::string& name, u64 size) {
    Type& type = types_.emplace_back();
    type.kind = kind;
    type.name = name;
    type.size = size;
    type.fingerprint = hash_bytes(name, size);
    return type;
  }

  std::deque<Type> types_;
};

// struct pair { long a, b; };
// struct row { long id; struct pair range; long left[4], right[4]; };
// struct packet { long size; long body[]; };
struct Examples : Types {
  const Type* word = number("long", 8);
  const Type* pair = record("pair", 16, {{"a", word, 0}, {"b", word, 8}});
  const Type* row = record("row", 88,
                           {{"id", word, 0},
                            {"range", pair, 8},
                            {"left", array(word, 4), 24},
                            {"right", array(word, 4), 56}});
  const Type* packet = record("packet", 8, {{"size", word, 0}, {"body", array(word, 0), 8}});
};

}  // namespace perfpipe::typeflow
