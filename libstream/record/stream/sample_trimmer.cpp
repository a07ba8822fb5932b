#include "record/stream/sample_trimmer.h"

#include <bit>

#include "base/cursor.h"
#include "event/cpu_mode.h"
#include "record/events/sampled_registers.h"
#include "record/stream/code_pointers.h"
#include "record/stream/stack_end.h"

namespace perfpipe::recorder {
namespace {

using process::AddressSpace;

constexpr size_t kWord = StackCopy::kWord;
// A margin stays above the last return address: perf will not read the last word of a copy, and
// some roots are marked by zeros there.
constexpr size_t kMargin = 4 * kWord;

u64 word_in(Bytes words, size_t index) { return load<u64>(&words[index * kWord]); }

// A register that the mask leaves out reads as 0.
u64 register_in(Bytes registers, u64 mask, u64 bit) {
  return (mask & bit) != 0 ? word_in(registers, std::popcount(mask & (bit - 1))) : 0;
}

struct SampleParts {
  Bytes fixed_fields;  // the header too
  Bytes kernel_chain;
  Bytes user_chain;  // its marker, the ip, then return addresses
  Bytes raw_and_registers;
  StackCopy copy;  // empty unless the task is a 64-bit one
  Address frame_pointer = 0;
  Bytes last_fields;
};

SampleParts split_sample(Bytes sample, const perf_event_attr& attr) {
  const u64 sample_type = attr.sample_type;
  SampleParts parts;
  Cursor cursor(sample);
  parts.fixed_fields = cursor.take(chain_offset(sample_type), "ip");

  const Bytes chain = cursor.take_array(cursor.read<u64>("chain length"), kWord, "call chain");
  size_t user = 0;
  while (user * kWord < chain.size() && word_in(chain, user) != kUserMarker) ++user;
  parts.kernel_chain = chain.substr(0, user * kWord);
  parts.user_chain = chain.substr(user * kWord);

  const Bytes after_chain = cursor.rest();
  if ((sample_type & PERF_SAMPLE_RAW) != 0) cursor.take(cursor.read<u32>("raw size"), "raw");
  const u64 abi = cursor.read<u64>("register ABI");
  const size_t register_count =
      abi == PERF_SAMPLE_REGS_ABI_NONE ? 0 : std::popcount(attr.sample_regs_user);
  const Bytes registers = cursor.take_array(register_count, kWord, "registers");
  parts.raw_and_registers = after_chain.substr(0, after_chain.size() - cursor.remaining());

  Bytes stack = cursor.take(cursor.read<u64>("stack size"), "stack");
  if (!stack.empty()) stack = stack.substr(0, cursor.read<u64>("valid stack size"));
  if (abi == PERF_SAMPLE_REGS_ABI_64) {
    const bool is_arm64 = (attr.sample_regs_user & kArm64Registers.stack_pointer) != 0;
    const SampledRegisters& named = is_arm64 ? kArm64Registers : kX86Registers;
    parts.copy = {register_in(registers, attr.sample_regs_user, named.stack_pointer), stack,
                  is_arm64};
    parts.frame_pointer = register_in(registers, attr.sample_regs_user, named.frame_pointer);
  }
  parts.last_fields = cursor.rest();
  return parts;
}

// A frame's saved registers lie below its return address, so unwinding needs nothing above that.
StackCopy up_to_last_return_address(const StackCopy& copy, CodePointers& code) {
  size_t count = copy.word_count();
  while (count > 0 && !code.includes(copy[count - 1])) --count;
  const size_t size = std::min(copy.offset_of(count) + kMargin, copy.bytes.size());
  return copy.up_to(copy.start + size / kWord * kWord);
}

bool chain_runs_past(const StackCopy& copy, const SampleParts& parts, CodePointers& code) {
  if (copy.bytes.empty()) return true;
  const size_t length = parts.user_chain.size() / kWord;
  size_t next = 2;  // after the marker and the ip
  for (Address frame = parts.frame_pointer; next < length && copy.holds(frame, 2 * kWord); ++next) {
    frame = copy.word(frame);
  }
  // Without frame pointers, the kernel follows whatever rbp holds. So the chain must go on to code.
  return next < length && code.includes(word_in(parts.user_chain, next));
}

// A copy from a coroutine has thousands of words of every kind, so nothing here branches on them.
void zero_all_but_addresses(const StackCopy copy, CodePointers& code, char* out) {
  constexpr u64 kStackReach = u64{64} << 20;
  const u64 user_space_end = u64{1} << (copy.is_arm64 ? 48 : 47);
  const u64 bits_of_no_frame = -user_space_end | (kWord - 1);
  std::memset(out, 0, copy.bytes.size());
  u64 is_next_code = 0;
  for (size_t index = copy.word_count(); index-- > 0;) {
    const u64 word = copy[index];
    const u64 is_code = code.includes(word);
    const u64 points_nearby = word - (copy.start - kStackReach) < 2 * kStackReach;
    // A saved frame pointer, which may lead to another stack, is followed by a return address.
    const u64 is_frame_pointer = is_next_code & u64{(word & bits_of_no_frame) == 0};
    const u64 kept = word * (is_code | points_nearby | is_frame_pointer);
    std::memcpy(out + copy.offset_of(index), &kept, kWord);
    is_next_code = is_code;
  }
}

}  // namespace

void append_trimmed_sample(const RawRecord& sample, const perf_event_attr& attr,
                           const AddressSpace& maps, std::string& out) {
  const SampleParts parts = split_sample(sample.bytes, attr);
  CodePointers code(maps, parts.copy.is_arm64);
  const StackEnd end = find_stack_end(parts.copy, pid_of(sample), tid_of(sample));
  const StackCopy copy = up_to_last_return_address(parts.copy.up_to(end.address), code);
  const Bytes user_chain = chain_runs_past(copy, parts, code) ? parts.user_chain : "";

  const size_t start = out.size();
  const auto append_number = [&](u64 number) { out.append(bytes_of(&number)); };
  out.append(parts.fixed_fields);
  append_number((parts.kernel_chain.size() + user_chain.size()) / kWord);
  out.append(parts.kernel_chain).append(user_chain).append(parts.raw_and_registers);
  append_number(copy.bytes.size());
  if (!copy.bytes.empty()) {
    out.append(copy.bytes);
    if (end.kind == StackEnd::Kind::kUnsure) {
      zero_all_but_addresses(copy, code, &out[out.size() - copy.bytes.size()]);
    }
    append_number(copy.bytes.size());
  }
  out.append(parts.last_fields);

  const u16 size = out.size() - start;
  std::memcpy(&out[start + offsetof(perf_event_header, size)], &size, sizeof size);
}

}  // namespace perfpipe::recorder
