#include "code/typeflow/term.h"

#include <fmt/core.h>

#include <numeric>

namespace perfpipe::typeflow {
namespace {

using Base = Term::Base;

// Larger numbers are no offsets, and with smaller ones no sum overflows.
constexpr i64 kLimit = i64{1} << 48;
constexpr Term kDistance{.base = Base::kDistance};

bool is_small(i64 value) { return -kLimit < value && value < kLimit; }
Term checked(const Term& term) {
  return is_small(term.offset) && is_small(term.stride) ? term : Term{};
}

i64 size_of(const Term& term) { return static_cast<i64>(term.type->size); }
bool is_null(const Term& term) { return term.is_number() && term.is_exact() && term.offset == 0; }

bool points_inside(const Term& term) {
  return term.offset >= 0 && (term.offset < size_of(term) || term.type->is_open_ended());
}

// A distance leads to a neighbour if it is a whole number of the objects that `term` points to.
bool is_whole_steps(const Term& term, i64 distance) {
  return size_of(term) != 0 && !term.type->is_open_ended() && distance % size_of(term) == 0;
}

// This holds if `outer` points at or into a member that is the object which `inner` points to.
bool encloses(const Term& outer, const Term& inner) {
  const i64 start = outer.offset - inner.offset;
  const bool walks_array = !outer.is_exact() && is_whole_steps(outer, outer.stride);
  return has_inside(*outer.type, walks_array ? floor_mod(start, size_of(outer)) : start,
                    *inner.type);
}

Term spanning(Term earlier, const Term& later) {
  earlier.stride = std::gcd(std::gcd(earlier.stride, later.stride), earlier.offset - later.offset);
  earlier.symbol = 0;
  return earlier;
}

// This drops what only one of two pointers brings along.
Term with_shared_origin(Term term, const Term& other) {
  term.is_in_array &= other.is_in_array;
  if (term.name != other.name) term.name = {};
  return term;
}

// The address of a variable is also a pointer to its type.
Term as_object(const Term& term) {
  if (term.is(Base::kObject) || term.is(Base::kOneOf) || term.type == nullptr) return term;
  return Term::pointer_to(*term.type) +
         Term{.offset = term.offset - term.start, .stride = term.stride};
}

// This finds the outermost struct that starts at `offset` in the type, and that `other` points to
// as well: the node base in a map's header and in its nodes, for example.
const Type* shared_struct(const Type& type, i64 offset, const Term& other) {
  if (offset == 0 && type.has_members() && has_inside(*other.type, other.offset, type))
    return &type;
  if (type.kind != Type::Kind::kStruct) return nullptr;
  for (const types::Member& member : type.members) {
    const i64 inside = offset - static_cast<i64>(member.offset);
    if (inside < 0 || inside >= static_cast<i64>(member.size) || member.type->members.empty())
      continue;
    if (const Type* shared = shared_struct(*member.type, inside, other)) return shared;
  }
  return nullptr;
}

Term meet_objects(const Term& earlier, const Term& later) {
  if (!earlier.is(Base::kObject) || !later.is(Base::kObject)) return {};
  if (!same_type(*earlier.type, *later.type)) {
    if (later.is_exact() && encloses(earlier, later)) return later;
    if (earlier.is_exact() && encloses(later, earlier)) return earlier;
    if (!earlier.is_exact() || !later.is_exact()) return {};
    const Type* shared = shared_struct(*earlier.type, earlier.offset, later);
    return shared != nullptr ? Term::pointer_to(*shared) : Term{};
  }
  const i64 distance = earlier.offset - later.offset;
  // Pointers to two different members have nothing in common that would name either.
  const bool are_related = distance == 0 || is_whole_steps(earlier, distance) ||
                           are_in_one_array(*earlier.type, earlier.offset, later.offset);
  return are_related ? with_shared_origin(spanning(earlier, later), later) : Term{};
}

}  // namespace

Term Term::number(i64 value) { return checked({.offset = value, .stride = 0}); }

Term Term::stack(i64 offset, u32 frame) {
  return {.base = Base::kStack, .frame = frame, .anchor = offset, .offset = offset, .stride = 0};
}

Term Term::image(i64 address) {
  return checked({.base = Base::kImage, .anchor = address, .offset = address, .stride = 0});
}

Term Term::pointer_to(const Type& type) {
  const Type& element = type.without_array();
  if (element.kind == Type::Kind::kOpaque) return {};
  const bool is_array = type.kind == Type::Kind::kArray;
  const i64 stride = is_array ? static_cast<i64>(element.size) : 0;
  return {.base = Base::kObject, .is_in_array = is_array, .type = &element, .stride = stride};
}

Term operator+(const Term& a, const Term& b) {
  if (!b.is_number()) return a.is_number() ? b + a : kDistance;
  if (a.is(Base::kDistance)) return a;
  Term sum = a;
  sum.offset += b.offset;
  if (a.is_exact() || (a.symbol != 0 && a.symbol == b.symbol)) {
    sum.stride += b.stride;
    sum.symbol = b.symbol;
  } else if (!b.is_exact()) {
    // In a[i - 1].b[j], the first index must not move the place that the second starts from.
    if (a.is(Base::kObject) && a.place().wraps()) {
      sum.offset = floor_mod(a.offset, size_of(a)) + b.offset;
    }
    sum.stride = std::gcd(a.stride, b.stride);
    sum.symbol = 0;
  }
  return checked(sum);
}

Term operator-(const Term& a, const Term& b) {
  if (b.is_number()) return a + b * Term::number(-1);
  if (a.is(Base::kObject) && b.is(Base::kObject) && same_type(*a.type, *b.type)) {
    const i64 stride = std::gcd(std::max<i64>(size_of(a), 1), std::gcd(a.stride, b.stride));
    return checked({.offset = a.offset - b.offset, .stride = stride});
  }
  return kDistance;
}

Term operator*(const Term& a, const Term& b) {
  const Term left = a.is_number() ? a : Term{};
  const Term right = b.is_number() ? b : Term{};
  if (left.is_exact() && !right.is_exact()) return right * left;
  // Of two unknown factors, only their common divisors are left.
  Term product = right.is_exact() ? left : Term{.stride = std::gcd(left.offset, left.stride)};
  const i64 factor = right.is_exact() ? right.offset : std::gcd(right.offset, right.stride);
  if (__builtin_mul_overflow(product.offset, factor, &product.offset) ||
      __builtin_mul_overflow(product.stride, factor, &product.stride)) {
    return {};
  }
  return checked(product);
}

Term meet(const Term& earlier, const Term& later) {
  if (earlier == later) return earlier;
  if (earlier.is(Base::kDistance) || later.is(Base::kDistance)) return kDistance;
  if (earlier.is(Base::kOneOf) && later.is(Base::kOneOf)) {
    return same_type(*earlier.type, *later.type) ? spanning(earlier, later) : Term{};
  }
  const bool share_a_base = earlier.base == later.base && !earlier.is(Base::kObject) &&
                            earlier.frame == later.frame && earlier.anchor == later.anchor;
  if (share_a_base) return spanning(earlier, later);
  // A null pointer is never followed.
  if (is_null(earlier) || is_null(later)) return is_null(earlier) ? later : earlier;
  return meet_objects(as_object(earlier), as_object(later));
}

Term refine(const Term& tracked, const Term& declared) {
  if (!declared.is(Base::kObject)) return tracked;
  if (!tracked.is(Base::kObject)) return declared;
  if (same_type(*tracked.type, *declared.type) && is_whole_steps(tracked, tracked.stride) &&
      is_whole_steps(tracked, tracked.offset - declared.offset)) {
    Term refined = spanning(declared, tracked);
    // A pointer of the type that steps from object to object shows an array.
    refined.is_in_array |= tracked.is_in_array || !tracked.is_exact();
    if (!tracked.name.empty()) refined.name = tracked.name;
    return refined;
  }
  if (!points_inside(declared) || encloses(tracked, declared)) return tracked;
  // A char* may point to a struct, for example.
  const bool says_less = tracked.type->has_members() && !declared.type->has_members() &&
                         tracked.is_exact() && points_inside(tracked);
  return says_less ? tracked : declared;
}

std::string describe(const Term& term) {
  std::string text;
  switch (term.base) {
    case Base::kZero:
      if (std::abs(term.stride) == 1) return "unknown";
      break;
    case Base::kObject: text = fmt::format("({}*)", term.type->name); break;
    case Base::kOneOf: text = fmt::format("({})", term.type->name); break;
    case Base::kStack: text = term.frame == 0 ? "cfa" : "aligned stack"; break;
    case Base::kImage: text = "image"; break;
    case Base::kDistance: return "distance between objects";
  }
  text += fmt::format("{:+#x}", term.offset);
  return term.is_exact() ? text : fmt::format("{} + {}k", text, std::abs(term.stride));
}

}  // namespace perfpipe::typeflow
