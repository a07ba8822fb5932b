#include "code/typeflow/layout.h"

#include <algorithm>
#include <boost/container/small_vector.hpp>

namespace perfpipe::typeflow {
namespace {

using Kind = Type::Kind;
using Hits = boost::container::small_vector<Hit, 8>;

struct Search {
  Layouts* layouts;
  u64 offset;  // within the part at hand
  u64 stride;
  bool is_last;  // nothing of the whole follows the part, so it may run on past its size
};

Hit failure(Why why) { return {.why = why}; }

Hit find_in(const Part& part, Search search, const Usage& usage);
Hit find_from(const Part& whole, Search search, const Usage& usage);

bool covers(const types::Member& member, u64 offset) {
  return offset - member.offset < member.size;
}

// `offset` is where the access lies in the struct that holds the member.
bool uses_bits_of(const types::Member& member, u64 offset, const Usage& usage) {
  const i64 start = static_cast<i64>(member.offset - offset) * 8 + member.first_bit;
  const i64 size = member.bit_size != 0 ? member.bit_size : static_cast<i64>(member.size) * 8;
  const i64 end = std::min<i64>({start + size, usage.width * 8, 64});
  const i64 first = std::max<i64>(start, 0);
  return first < end && (usage.bits >> first & ~u64{0} >> (64 - (end - first))) != 0;
}

// Hits that are ruled out are dropped, unless that would leave none.
template <class Predicate>
void narrow(Hits& hits, Predicate is_ruled_out) {
  if (std::all_of(hits.begin(), hits.end(), is_ruled_out)) return;
  hits.erase(std::remove_if(hits.begin(), hits.end(), is_ruled_out), hits.end());
}

// Only rules that always hold are used: compilers do narrow loads, and move doubles as integers.
void narrow_union(Hits& hits, const Part& owner, u64 offset, const Usage& usage) {
  const auto leaf = [](const Hit& hit) -> const Type& { return hit.part->type().without_array(); };
  narrow(hits, [&](const Hit& hit) {
    const Part* alternative = hit.part;
    while (alternative->parent() != &owner) alternative = alternative->parent();
    return alternative->member()->offset + alternative->type().size < offset + usage.width;
  });
  if (usage.is_float) narrow(hits, [&](const Hit& hit) { return leaf(hit).kind != Kind::kFloat; });
  if (usage.is_plain_store) {
    narrow(hits, [&](const Hit& hit) {
      return leaf(hit).kind == Kind::kFloat && leaf(hit).size > usage.width;
    });
  }
}

// What is followed as a pointer was none of the plain numbers.
const Type* pointer_among(const Hits& hits, Layouts& layouts) {
  std::vector<const Type*> pointers;
  for (const Hit& hit : hits) {
    if (hit.pointer == nullptr) {
      const Kind kind = hit.part->type().kind;
      if (kind != Kind::kInteger && kind != Kind::kFloat) return nullptr;
      continue;
    }
    const auto is_same = [&](const Type* other) { return same_type(*other, *hit.pointer); };
    if (std::none_of(pointers.begin(), pointers.end(), is_same)) pointers.push_back(hit.pointer);
  }
  if (pointers.size() > 1) return &layouts.union_of(pointers);
  return pointers.empty() ? nullptr : pointers.front();
}

Hit one_of(const Hits& hits, const Part& owner, Layouts& layouts) {
  Hit hit = hits.front();
  if (hits.size() == 1) return hit;
  hit.pointer = pointer_among(hits, layouts);
  const bool is_named_union = owner.type().without_array().kind == Kind::kUnion &&
                              owner.member() != nullptr && !owner.member()->name.empty();
  if (is_named_union) {
    hit.part = &owner;
    return hit;
  }
  boost::container::small_vector<const Part*, 8> parts;
  for (const Hit& alternative : hits) parts.push_back(alternative.part);
  hit.part = &owner.choice_of({parts.data(), parts.size()});
  return hit;
}

Hit find_member(const Part& owner, Search search, const Usage& usage) {
  const Type& type = owner.type().without_array();
  // A bit-field is reached through a wider unit, which may start at another member.
  const Usage any_bits{.width = usage.width};
  const bool by_bits =
      usage.width <= sizeof(u64) &&
      std::any_of(type.members.begin(), type.members.end(), [&](const types::Member& member) {
        return member.bit_size != 0 && uses_bits_of(member, search.offset, any_bits);
      });

  Hits hits;
  Why why = Why::kBadOffset;
  for (const Part& child : owner.children()) {
    const types::Member& member = *child.member();
    const bool is_last = search.is_last && &member == &type.members.back();
    const bool runs_on = is_last && search.offset >= member.offset && member.type->is_open_ended();
    if (by_bits ? !uses_bits_of(member, search.offset, usage)
                : !covers(member, search.offset) && !runs_on) {
      continue;
    }
    const u64 inside = search.offset - std::min(search.offset, member.offset);
    const Hit hit = find_in(child, {search.layouts, inside, search.stride, is_last}, usage);
    // An object in a buffer is a whole of its own, so it cannot be one of several alternatives.
    if (hit.whole != nullptr) return type.kind == Kind::kUnion ? failure(Why::kAmbiguous) : hit;
    if (hit) hits.push_back(hit);
    why = std::max(why, hit.why);
  }
  if (hits.empty()) return failure(why);
  if (type.kind == Kind::kUnion) narrow_union(hits, owner, search.offset, usage);
  return one_of(hits, owner, *search.layouts);
}

// Compilers narrow loads, merge neighbouring accesses, and copy anything in wide pieces. What they
// never do to a member shows that the bytes hold something else.
bool fits(const Type& scalar, u64 offset, const Usage& usage) {
  if (scalar.kind == Kind::kOpaque || usage.width > sizeof(u64)) return true;
  const bool is_float = scalar.kind == Kind::kFloat;
  if (usage.is_arithmetic && (is_float || usage.width > scalar.size)) return false;
  if (usage.width > scalar.size) return offset == 0;
  if (offset + usage.width > scalar.size) return false;
  // A float wider than a double may be a complex number, whose halves are used alone.
  if (is_float && scalar.size > sizeof(u32) && usage.is_float) return true;
  if (usage.is_float) return is_float;
  return !usage.is_plain_store || usage.width == scalar.size || is_float;
}

// A flexible array of bytes often marks only where other data begin. Wider accesses belong to it
// if they take it as one array of such numbers.
bool fits_trailing_bytes(const Search& search, const Usage& usage) {
  return usage.width == 1 ||
         (search.stride == 0 ? search.offset == 0 : search.stride == usage.width);
}

Hit find_in(const Part& part, Search search, const Usage& usage) {
  const Type& type = part.type().without_array();
  if (part.type().kind == Kind::kArray) {
    if (type.size == 0) return failure(Why::kBadOffset);
    // The constant part of b[i - 1] lies near the end of the array that comes before b.
    const u64 size = part.type().size;
    const bool is_near_start = search.offset / type.size * 2 < size / type.size;
    const bool runs_on = search.is_last && part.type().is_open_ended();
    if (runs_on && type.size == 1 && !fits_trailing_bytes(search, usage)) {
      return failure(Why::kMisfit);
    }
    if (search.stride % type.size == 0 && (runs_on || (is_near_start && search.stride < size))) {
      search.stride = 0;
    }
    search.offset %= type.size;
    search.is_last = false;
  }
  if (type.stored != nullptr && type.stored->has_members()) {
    return find_from(search.layouts->whole(*type.stored), search, usage);
  }
  if (type.has_members() && type.stored == nullptr) return find_member(part, search, usage);
  if (search.stride != 0) return failure(Why::kUnknownIndex);

  const Type& scalar = type.stored != nullptr ? *type.stored : type;
  const bool is_bit_field = part.member() != nullptr && part.member()->bit_size != 0;
  if (!is_bit_field && !fits(scalar, search.offset, usage)) return failure(Why::kMisfit);
  const bool is_pointer = scalar.kind == Kind::kPointer && search.offset == 0;
  return {.why = Why::kNone, .part = &part, .pointer = is_pointer ? &scalar : nullptr};
}

Hit find_from(const Part& whole, Search search, const Usage& usage) {
  Hit hit = find_in(whole, search, usage);
  if (hit.whole != nullptr) return hit;
  hit.whole = &whole;
  hit.offset = search.offset;
  return hit;
}

bool is_raw_storage(const Hit& hit) {
  const Type& type = hit.part->type();
  return type.kind == Kind::kArray && type.element->size == 1;
}

// `a` accounts for `b` if it is the struct that holds it, or the object built in its bytes.
bool explains(const Hit& a, const Hit& b) {
  const Type& mine = a.whole->type();
  const Type& other = b.whole->type();
  if (!other.has_members()) return mine.has_members() || mine.size >= other.size;
  return has_inside(mine, static_cast<i64>(a.offset - b.offset), other) ||
         (mine.has_members() && is_raw_storage(b) && !is_raw_storage(a));
}

}  // namespace

const std::vector<Part>& Part::children() const {
  const std::vector<types::Member>& members = type_->without_array().members;
  if (children_.size() == members.size()) return children_;
  children_.reserve(members.size());
  for (const types::Member& member : members) {
    Part& child = children_.emplace_back(*member.type);
    child.parent_ = this;
    child.member_ = &member;
    child.offset_ = offset_ + member.offset;
    child.path_ = path_ + (path_.empty() || member.name.empty() ? "" : ".") + member.name;
  }
  return children_;
}

const Part& Part::choice_of(std::span<const Part* const> parts) const {
  for (const Part& choice : choices_) {
    const auto& known = choice.alternatives_;
    if (std::equal(known.begin(), known.end(), parts.begin(), parts.end())) return choice;
  }
  Part& choice = choices_.emplace_back(*type_);
  choice.parent_ = this;
  choice.offset_ = parts.front()->offset_;
  choice.alternatives_.assign(parts.begin(), parts.end());
  for (const Part* part : parts) choice.path_ += (choice.path_.empty() ? "" : "|") + part->path_;
  return choice;
}

bool Place::wraps() const {
  const auto size = static_cast<i64>(type->size);
  if (size == 0 || type->is_open_ended() || stride % size != 0) return false;
  return is_in_array || (stride != 0 && offset < size && offset >= (stride > 0 ? -size : 0));
}

Hit Layouts::behind_pointer(Place place, const Usage& usage) {
  const Type& type = *place.type;
  const auto size = static_cast<i64>(type.size);
  if (size == 0 && !type.is_open_ended()) return failure(Why::kNoVariable);
  const bool steps_over_objects = type.has_members() ? place.wraps() : usage.width % size == 0;
  if (steps_over_objects) place = {&type, floor_mod(place.offset, size), 0};
  if (!type.is_open_ended() && place.offset >= size) return failure(Why::kBadOffset);
  if (place.offset < 0) return failure(Why::kBadOffset);
  const bool may_run_on = steps_over_objects || place.is_in_array || type.is_open_ended();
  if (!may_run_on && place.stride == 0 && place.offset + usage.width > size) {
    return failure(Why::kMisfit);
  }
  const Search search{this, static_cast<u64>(place.offset),
                      static_cast<u64>(std::abs(place.stride)), true};
  return find_from(whole(type), search, usage);
}

const Type& Layouts::union_of(const std::vector<const Type*>& pointers) {
  const auto [entry, is_new] = unions_.try_emplace(pointers);
  Type& type = entry->second;
  if (!is_new) return type;
  type.kind = Kind::kUnion;
  for (const Type* pointer : pointers) {
    type.members.emplace_back().type = pointer;
    type.name += (type.name.empty() ? "" : "|") + pointer->name;
    type.fingerprint += pointer->fingerprint;
  }
  return type;
}

Hit Layouts::in_variable(Place place, const Usage& usage) {
  const Type& element = place.type->without_array();
  if (element.size == 0 || place.offset < 0) return failure(Why::kNoVariable);
  Search search{this, static_cast<u64>(place.offset), static_cast<u64>(std::abs(place.stride)),
                false};
  if (place.type->kind == Kind::kArray) {
    const u64 count = place.type->size / element.size;
    const bool is_near_start = count == 0 || search.offset / element.size * 2 < count;
    if (search.stride != 0 && !is_near_start) return failure(Why::kUnknownIndex);
    if (search.stride % element.size == 0) search.stride = 0;
    search.offset %= element.size;
  }
  return find_from(whole(element), search, usage);
}

bool has_inside(const Type& outer, i64 offset, const Type& inner) {
  if (offset < 0) return false;
  if (offset == 0 && same_type(outer, inner)) return true;
  if (outer.stored != nullptr) return has_inside(*outer.stored, offset, inner);
  if (outer.kind == Kind::kArray) {
    const auto size = static_cast<i64>(outer.element->size);
    return size != 0 && has_inside(*outer.element, offset % size, inner);
  }
  return std::any_of(outer.members.begin(), outer.members.end(), [&](const types::Member& member) {
    return (covers(member, offset) || member.size == 0) &&
           has_inside(*member.type, offset - static_cast<i64>(member.offset), inner);
  });
}

bool are_in_one_array(const Type& type, i64 first, i64 second) {
  if (first < 0 || second < 0) return false;
  if (type.kind == Kind::kArray) {
    const auto size = static_cast<i64>(type.element->size);
    if (size == 0) return false;
    return (first - second) % size == 0 ||
           are_in_one_array(*type.element, first % size, second % size);
  }
  return std::any_of(type.members.begin(), type.members.end(), [&](const types::Member& member) {
    const bool runs_on = &member == &type.members.back() && member.type->is_open_ended();
    const auto start = static_cast<i64>(member.offset);
    return (runs_on || (covers(member, first) && covers(member, second))) &&
           are_in_one_array(*member.type, first - start, second - start);
  });
}

Hit reconcile(const Hit& a, const Hit& b) {
  if (a.why == Why::kAmbiguous || b.why == Why::kAmbiguous) return failure(Why::kAmbiguous);
  if (!a && !b) return failure(std::max(a.why, b.why));
  if (!a || !b) return a ? a : b;
  if (explains(a, b)) return a.variable.empty() && a.whole == b.whole ? b : a;
  return explains(b, a) ? b : failure(Why::kAmbiguous);
}

}  // namespace perfpipe::typeflow
