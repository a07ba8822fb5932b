#include "views/datatype/resolve.h"

namespace perfpipe::datatype {
namespace {

using Base = Term::Base;

constexpr u64 kMaxInstructionSize = 15;

// A resolver finds the member behind one memory operand in one sample.
class Resolver {
 public:
  Resolver(Program& program, const Site& site, const Access& access, const SampledValues& values)
      : program_(program),
        site_(site),
        access_(access),
        values_(values),
        usage_(access.usage),
        bias_(values.ip - static_cast<u64>(site.ip)) {}

  Hit resolve() {
    if (!place_access()) return {.why = Why::kAddressMismatch};
    Hit hit;
    for (const TypedPointer& typed : access_.pointers) {
      hit = reconcile(hit, named(follow(typed), typed.value.name));
    }
    // A struct pointer has one answer, whether its object is static, on the stack or on the heap.
    const bool is_settled =
        hit && hit.whole->type().has_members() && access_.address.is(Base::kObject);
    if (!is_settled) {
      const Hit variable = find_variable();
      hit = reconcile(hit, variable);
      if (variable) hit = named(hit, variable.variable);
    }
    if (hit.why == Why::kNoVariable && access_.address.is(Base::kStack)) {
      hit.why = Why::kStackOperation;
    }
    if (hit.why == Why::kNoVariable && is_in_image()) hit.why = Why::kUnnamedData;
    // Which of the members under a wide access is the watched one cannot be told.
    if (hit && is_start_uncertain_ && hit.whole->type().has_members() &&
        usage_.width > hit.part->type().without_array().size) {
      return {.why = Why::kAmbiguous};
    }
    return hit;
  }

  std::optional<Address> address() const {
    return start_ ? std::optional(*start_ + skipped_) : std::nullopt;
  }

 private:
  static Hit named(Hit hit, std::string_view variable) {
    if (hit && !hit.whole->type().has_members()) hit.variable = variable;
    return hit;
  }

  // A sampled register is of use only if it still holds the value that the instruction found.
  std::optional<u64> value_of(disasm::Register reg) const {
    if (reg == disasm::kNoRegister) return 0;
    const Timing timing = values_.event.timing;
    const bool is_after = timing == Timing::kTimer || timing == Timing::kWatchpoint;
    const disasm::Instruction& instruction = site_.instruction;
    const bool is_valid = is_after ? instruction.repeats || !disasm::holds(instruction.written, reg)
                                   : timing == Timing::kFault;
    return is_valid ? values_.registers->get(disasm::perf_number_of(reg)) : std::nullopt;
  }

  // This adds up the operand's address, leaving out the register that `without` names.
  std::optional<u64> sum(disasm::Register without) const {
    const disasm::Memory& memory = access_.memory;
    if (memory.origin == disasm::Memory::Origin::kImage) return bias_ + memory.displacement;
    if (memory.origin != disasm::Memory::Origin::kZero || memory.has_vector_index)
      return std::nullopt;
    const bool drops_base = memory.base == without;
    const auto base = drops_base ? 0 : value_of(memory.base);
    const auto index = !drops_base && memory.index == without ? 0 : value_of(memory.index);
    if (!base || !index) return std::nullopt;
    return *base + *index * memory.scale + memory.displacement;
  }

  // This works out where the access was, and fails if the sampled address says otherwise.
  bool place_access() {
    start_ = sum(disasm::kNoRegister);
    if (!start_ && access_.address.is(Base::kImage) && access_.address.is_exact() &&
        !is_thread_local()) {
      start_ = bias_ + access_.address.offset;
    }
    const bool is_watched = values_.event.timing == Timing::kWatchpoint;
    is_start_uncertain_ = is_watched && !(start_ && values_.address);
    if (!values_.address) return true;

    const u64 sampled = *values_.address;
    if (!is_watched) {
      if (!start_) start_ = sampled;
      return sampled - *start_ < usage_.width;
    }
    if (!start_ || site_.instruction.repeats) {
      // Only an access as wide as the watchpoint is known to start where that does.
      start_ = usage_.width == values_.event.watched_bytes ? values_.address : std::nullopt;
      return true;
    }
    if (sampled - *start_ >= usage_.width) return *start_ - sampled < values_.event.watched_bytes;
    skipped_ = static_cast<i64>(sampled - *start_);
    if (skipped_ != 0) usage_ = {.width = values_.event.watched_bytes};
    return true;
  }

  bool is_in_image() const {
    return start_ ? program_.image().is_loaded(ElfAddress{*start_ - bias_})
                  : access_.address.is(Base::kImage) && access_.address.offset > 0;
  }

  bool is_thread_local() const {
    return access_.address.is(Base::kImage) && access_.address.offset < 0;
  }

  Hit follow(const TypedPointer& typed) const {
    typeflow::Layouts& layouts = program_.layouts();
    const Type& type = *typed.value.type;
    const Hit from_code =
        layouts.behind_pointer((typed.address + Term::number(skipped_)).place(), usage_);

    // If the pointer's place in its object is known, the rest of the operand gives the offset.
    const auto size = static_cast<i64>(type.size);
    const bool is_placed = typed.value.is_exact() ||
                           (size != 0 && !type.is_open_ended() && typed.value.stride % size == 0);
    if (typed.address.is_exact() || !is_placed) return from_code;
    auto distance = sum(typed.reg);
    if (const auto pointer = value_of(typed.reg); !distance && pointer && start_) {
      distance = *start_ - *pointer;
    }
    if (!distance) return from_code;

    const auto offset = static_cast<i64>(*distance + typed.value.offset + skipped_);
    if (offset >= 0 && (offset < size || type.is_open_ended())) {
      const Hit measured = layouts.behind_pointer({&type, offset, 0}, usage_);
      // Only the code shows a stride, which may be what makes the access fit.
      return measured.why == Why::kMisfit && from_code ? from_code : measured;
    }
    // Beyond the object there is an array of them only if the code indexes it as one.
    if (!from_code) return from_code;
    const Hit measured = layouts.behind_pointer({&type, offset, size, true}, usage_);
    return measured.part == from_code.part ? measured : Hit{.why = Why::kBadOffset};
  }

  Term address_on_stack() const {
    const Term& tracked = access_.address;
    for (const disasm::Register reg : {disasm::kRsp, disasm::kRbp}) {
      const Term& base = reg == disasm::kRsp ? site_.stack_pointer : site_.frame_pointer;
      const auto value = value_of(reg);
      if (!start_ || !value || !base.is(Base::kStack) || !base.is_exact()) continue;
      if (tracked.is(Base::kStack) && tracked.frame != base.frame) continue;
      return base + Term::number(static_cast<i64>(*start_ - *value));
    }
    return tracked;
  }

  Hit find_variable() const {
    typeflow::Layouts& layouts = program_.layouts();
    const Term skip = Term::number(skipped_);
    const Term in_image = start_ && !is_thread_local()
                              ? Term::image(static_cast<i64>(*start_ - bias_))
                              : access_.address;
    // An address below the image is not one of its thread-local variables.
    if (in_image.offset > 0 || is_thread_local()) {
      if (const auto global = program_.global_under(in_image + skip)) {
        return named(layouts.in_variable(global->second, usage_), global->first.name);
      }
    }

    const Term on_stack = address_on_stack() + skip;
    Hit hit;
    for (const typeflow::StackVariable& variable : site_.stack_variables) {
      if (!variable.covers(on_stack)) continue;
      hit = reconcile(
          hit, named(layouts.in_variable(variable.place_of(on_stack), usage_), variable.name));
    }
    return hit;
  }

  Program& program_;
  const Site& site_;
  const Access& access_;
  const SampledValues& values_;
  typeflow::Usage usage_;
  u64 bias_;
  std::optional<Address> start_;
  i64 skipped_ = 0;  // from the start of the access to the watched bytes
  bool is_start_uncertain_ = false;
};

}  // namespace

Resolution resolve(Program& program, const Site& site, const SampledValues& values) {
  if (values.event.timing == Timing::kFault && values.address &&
      *values.address - values.ip < kMaxInstructionSize) {
    return {{.why = Why::kInstructionFetch}};
  }
  if (site.why != Why::kNone) return {{.why = site.why}};

  Resolution result{
      {.why = site.instruction.uses_stack() ? Why::kStackOperation : Why::kAddressMismatch}};
  size_t matches = 0;
  for (const Access& access : site.accesses) {
    Resolver resolver(program, site, access, values);
    const Hit hit = resolver.resolve();
    if (hit.why == Why::kAddressMismatch) continue;
    result = {hit, resolver.address(), access.memory.is_written};
    ++matches;
  }
  return matches > 1 ? Resolution{{.why = Why::kAmbiguous}} : result;
}

}  // namespace perfpipe::datatype
