#include "code/types/type_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"

namespace perfpipe::types {
namespace {

using Kind = Type::Kind;

// No object is larger, so sums of offsets and sizes cannot overflow.
constexpr u64 kMaxSize = u64{1} << 47;

bool is_qualifier(int tag) {
  return tag == DW_TAG_const_type || tag == DW_TAG_volatile_type || tag == DW_TAG_restrict_type ||
         tag == DW_TAG_atomic_type;
}

Kind kind_of(Dwarf_Die die) {
  switch (die::tag(die)) {
    case DW_TAG_base_type: {
      const u64 encoding = die::number(die, DW_AT_encoding).value_or(0);
      return encoding == DW_ATE_float || encoding == DW_ATE_complex_float ? Kind::kFloat
                                                                          : Kind::kInteger;
    }
    case DW_TAG_enumeration_type:
    case DW_TAG_ptr_to_member_type: return Kind::kInteger;
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type: return Kind::kPointer;
    case DW_TAG_structure_type:
    case DW_TAG_class_type: return Kind::kStruct;
    case DW_TAG_union_type: return Kind::kUnion;
    case DW_TAG_array_type: return Kind::kArray;
    case DW_TAG_subroutine_type: return Kind::kFunction;
    default: return Kind::kOpaque;
  }
}

std::string_view keyword_of(int tag) {
  switch (tag) {
    case DW_TAG_structure_type: return "struct";
    case DW_TAG_class_type: return "class";
    case DW_TAG_union_type: return "union";
    case DW_TAG_enumeration_type: return "enum";
    default: return "";
  }
}

// A dimension that is missing or is set at run time counts as 0.
std::vector<u64> dimensions_of(Dwarf_Die array) {
  std::vector<u64> dimensions;
  die::for_each_child(array, [&](Dwarf_Die range) {
    if (die::tag(range) != DW_TAG_subrange_type) return;
    const auto last = die::number(range, DW_AT_upper_bound);
    dimensions.push_back(die::number(range, DW_AT_count).value_or(last ? *last + 1 : 0));
  });
  return dimensions;
}

u64 size_of_array(Dwarf_Die array, u64 element_size) {
  u64 size = element_size;
  for (const u64 dimension : dimensions_of(array)) {
    if (__builtin_mul_overflow(size, dimension, &size)) return 0;
  }
  return size;
}

// A virtual base has no offset, since its place is read from the object.
std::optional<u64> offset_of(Dwarf_Die member) {
  Dwarf_Attribute location;
  if (dwarf_attr(&member, DW_AT_data_member_location, &location) == nullptr) return 0;
  Dwarf_Op* ops = nullptr;
  size_t count = 0;
  // libdw presents a plain constant as this operation too.
  if (dwarf_getlocation(&location, &ops, &count) == 0 && count == 1 &&
      ops[0].atom == DW_OP_plus_uconst) {
    return ops[0].number;
  }
  return die::number(member, DW_AT_data_member_location);
}

void place_bit_field(Member& member, Dwarf_Die die) {
  u64 bit = member.offset * 8 + die::number(die, DW_AT_data_bit_offset).value_or(0);
  // The older attribute counts from the top of a storage unit.
  if (const auto from_top = die::number(die, DW_AT_bit_offset)) {
    bit +=
        die::number(die, DW_AT_byte_size).value_or(member.size) * 8 - *from_top - member.bit_size;
  }
  member.offset = bit / 8;
  member.first_bit = bit % 8;
  member.size = (u64{member.first_bit} + member.bit_size + 7) / 8;
}

bool is_only_bytes(const Type& type) {
  if (type.kind == Kind::kArray) return type.element->size == 1;
  return type.kind == Kind::kUnion &&
         std::any_of(type.members.begin(), type.members.end(), [&](const Member& member) {
           return member.type->kind == Kind::kArray && member.type->element->size == 1 &&
                  member.size == type.size;
         });
}

// DWARF does not tell a pointer to one object from a pointer into an array, but these names do.
bool is_sequence(std::string_view name) {
  constexpr std::array<std::string_view, 13> kPrefixes{"std::vector<",
                                                       "std::_Vector_base<",
                                                       "std::span<",
                                                       "std::__1::vector<",
                                                       "std::__1::span<",
                                                       "__gnu_cxx::__normal_iterator<",
                                                       "std::_Deque_iterator<",
                                                       "alloc::vec::Vec<",
                                                       "core::slice::iter::",
                                                       "alloc::boxed::Box<[",
                                                       "&[",
                                                       "&mut [",
                                                       "[]"};
  take_until(name, ' ');
  return std::any_of(kPrefixes.begin(), kPrefixes.end(),
                     [name](std::string_view prefix) { return name.starts_with(prefix); });
}

u64 fingerprint_of(const Type& type) {
  u64 hash = hash_bytes(type.name, type.size);
  for (const Member& member : type.members) {
    hash = hash_bytes(member.name, hash + member.offset * 8 + member.first_bit);
    if (member.type->without_array().has_members()) hash += member.type->fingerprint;
  }
  return type.element != nullptr ? hash + type.element->fingerprint : hash;
}

}  // namespace

const Type& TypeTable::target_of(const Type& type) {
  const auto found = with_target_.find(&type);
  return found == with_target_.end() ? void_ : type_of(found->second, 0);
}

Type& TypeTable::type_of(Dwarf_Die owner, int depth) {
  const auto die = die::reference(owner, DW_AT_type);
  return die ? get(*die, depth + 1) : void_;
}

Type& TypeTable::get(Dwarf_Die die, int depth) {
  if (depth > die::kMaxDepth) return void_;
  // Until it is made it counts as void, which ends a type that claims to contain itself.
  const auto [known, is_new] = by_die_.emplace(die.addr, &void_);
  if (!is_new) return *known->second;
  Type& type = make(die, depth);
  by_die_[die.addr] = &type;
  return type;
}

Type& TypeTable::make(Dwarf_Die die, int depth) {
  if (is_qualifier(die::tag(die))) return type_of(die, depth);
  if (die::tag(die) == DW_TAG_typedef) {
    Type& type = type_of(die, depth);
    type.typedef_names.push_back(catalog_.qualified_name(die));
    return type;
  }
  if (const auto in_type_unit = die::reference(die, DW_AT_signature)) {
    return get(*in_type_unit, depth + 1);
  }
  const bool is_declaration = die::has(die, DW_AT_declaration);
  if (const auto definition = is_declaration ? catalog_.definition_of(die) : std::nullopt) {
    return get(*definition, depth + 1);
  }

  Type& type = types_.emplace_back();
  type.kind = is_declaration ? Kind::kOpaque : kind_of(die);
  type.name = name_of(die, 0);
  type.size = die::number(die, DW_AT_byte_size).value_or(0);
  if (type.kind == Kind::kPointer || type.kind == Kind::kFunction) with_target_.emplace(&type, die);
  if (type.kind == Kind::kPointer || die::tag(die) == DW_TAG_ptr_to_member_type) {
    type.size = type.size != 0 ? type.size : sizeof(u64);
  } else if (type.kind == Kind::kArray) {
    const Type& element = type_of(die, depth);
    type.element = &element.without_array();
    type.size = size_of_array(die, element.size);
  }
  if (type.size > kMaxSize) type.size = 0;
  if (type.has_members()) {
    add_members(type, die, depth);
    type.stored = stored_in(type, die, depth);
    type.is_sequence = is_sequence(type.name);
  }
  type.is_signed = die::number(die, DW_AT_encoding) == DW_ATE_signed;
  type.fingerprint = fingerprint_of(type);
  return type;
}

void TypeTable::add_member(Type& type, Dwarf_Die die, int depth) {
  const bool is_base = die::tag(die) == DW_TAG_inheritance;
  // Before DWARF 5, a static member is a member that is only declared.
  if (!is_base && (die::tag(die) != DW_TAG_member || die::has(die, DW_AT_declaration))) return;
  const auto offset = offset_of(die);
  if (!offset) {
    type.has_virtual_base = true;
    return;
  }
  Member member;
  member.name = die::name(die);
  member.type_name = name_of(die::reference(die, DW_AT_type), 0);
  member.type = &type_of(die, depth);
  member.offset = *offset;
  member.size = member.type->size;
  member.bit_size = static_cast<u32>(die::number(die, DW_AT_bit_size).value_or(0));
  member.is_base = is_base;
  if (member.bit_size != 0) place_bit_field(member, die);
  type.has_virtual_base |= is_base && member.type->has_virtual_base;
  if (member.offset <= type.size) type.members.push_back(std::move(member));
}

// Rust describes each variant as a struct the size of the whole enum. The tag may have no bytes of
// its own, as in Option<Box<T>>, where it is the pointer's being null.
void TypeTable::add_variants(Type& type, Dwarf_Die variant_part, int depth) {
  type.kind = Kind::kUnion;
  if (type.name.starts_with("struct ")) type.name.replace(0, std::strlen("struct"), "enum");
  die::for_each_child(variant_part, [&](Dwarf_Die variant) {
    if (die::tag(variant) != DW_TAG_variant) return;
    die::for_each_child(variant, [&](Dwarf_Die member) { add_member(type, member, depth); });
  });
  const auto tag = die::reference(variant_part, DW_AT_discr);
  const auto offset = tag ? offset_of(*tag) : std::nullopt;
  if (!offset) return;
  for (const Member& variant : type.members) {
    for (const Member& field : variant.type->members) {
      if (*offset - variant.offset - field.offset < field.size) return;
    }
  }
  const size_t variants = type.members.size();
  add_member(type, *tag, depth);
  if (type.members.size() > variants) type.members.back().name = "(tag)";
}

// Node containers keep their value in a template such as __aligned_membuf<T>, which has nothing but
// the bytes for one T.
const Type* TypeTable::stored_in(const Type& type, Dwarf_Die die, int depth) {
  const auto takes_room = [](const Member& member) {
    return !member.is_base || !member.type->members.empty();
  };
  if (std::ranges::count_if(type.members, takes_room) != 1 ||
      !is_only_bytes(*std::ranges::find_if(type.members, takes_room)->type)) {
    return nullptr;
  }
  std::vector<Dwarf_Die> parameters;
  die::for_each_child(die, [&](Dwarf_Die child) {
    const int tag = die::tag(child);
    if (tag == DW_TAG_template_type_parameter || tag == DW_TAG_template_value_parameter) {
      parameters.push_back(child);
    }
  });
  if (parameters.size() != 1 || die::tag(parameters[0]) != DW_TAG_template_type_parameter) {
    return nullptr;
  }
  const Type& stored = type_of(parameters[0], depth);
  return stored.size == type.size ? &stored : nullptr;
}

void TypeTable::add_members(Type& type, Dwarf_Die die, int depth) {
  const bool is_struct = type.kind == Kind::kStruct;
  die::for_each_child(die, [&](Dwarf_Die child) {
    if (die::tag(child) != DW_TAG_variant_part) return add_member(type, child, depth);
    // Other languages put fields of their own beside the variants, which a union cannot hold.
    if (is_struct && type.members.empty()) add_variants(type, child, depth);
  });
  std::stable_sort(type.members.begin(), type.members.end(),
                   [](const Member& a, const Member& b) { return a.offset < b.offset; });

  // clang leaves out classes that a library defines. Such a member reaches to the next.
  u64 end = type.size;
  for (auto member = type.members.rbegin(); member != type.members.rend(); ++member) {
    if (member->type->kind == Kind::kOpaque) member->size = end - member->offset;
    if (type.kind == Kind::kStruct) end = member->offset;
  }
}

std::string TypeTable::name_of(std::optional<Dwarf_Die> die, int depth) {
  if (!die || depth > die::kMaxDepth) return "void";
  if (const auto in_type_unit = die::reference(*die, DW_AT_signature)) {
    return name_of(in_type_unit, depth + 1);
  }
  const int tag = die::tag(*die);
  const auto inner = [&] { return name_of(die::reference(*die, DW_AT_type), depth + 1); };
  if (is_qualifier(tag)) return inner();

  const std::string_view keyword = keyword_of(tag);
  if (!die::name(*die).empty()) {
    const std::string name = catalog_.qualified_name(*die);
    return keyword.empty() ? name : fmt::format("{} {}", keyword, name);
  }
  switch (tag) {
    case DW_TAG_pointer_type: return inner() + "*";
    case DW_TAG_reference_type: return inner() + "&";
    case DW_TAG_rvalue_reference_type: return inner() + "&&";
    case DW_TAG_ptr_to_member_type: return inner() + " ::*";
    case DW_TAG_subroutine_type: return inner() + "()";
    case DW_TAG_array_type: {
      std::string name = inner();
      for (const u64 dimension : dimensions_of(*die)) {
        name += dimension == 0 ? "[]" : fmt::format("[{}]", dimension);
      }
      return name;
    }
    default: {
      const std::string alias = catalog_.qualified_name(*die);
      return alias.empty() ? fmt::format("{} (anonymous)", keyword) : alias;
    }
  }
}

}  // namespace perfpipe::types
