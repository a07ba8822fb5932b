#include "stacks/unwind/x86_64/x86_64.h"

#include <algorithm>

#include "stacks/unwind/x86_64/i386.h"
#include "stacks/unwind/x86_64/references.h"

namespace perfpipe::unwind {
namespace {

using namespace std::string_view_literals;
using x86::kDirectCallSize;

bool has(Bytes code, Bytes part) { return code.find(part) != Bytes::npos; }

// rt_sigreturn has the number 15, which goes into rax or eax.
constexpr std::array kSignalReturns = {"\x48\xc7\xc0\x0f\0\0\0\x0f\x05"sv,
                                       "\xb8\x0f\0\0\0\x0f\x05"sv};

// The kernel leaves a ucontext_t at the stack pointer.
CfiRow row_of_ucontext() {
  CfiRow row;
  row.cfa_register = X86_64::kStackPointer;
  row.return_column = X86_64::kProgramCounter;
  row.is_signal_frame = true;
  row.saved = {{{16, 21}, {7, 20}, {3, 16}, {6, 15}, {12, 9}, {13, 10}, {14, 11}, {15, 12}}};
  row.saved_count = 8;
  return row;
}

// The length of an instruction with this opcode between rbp and an offset from rsp, or 0.
size_t rbp_and_stack_slot(Bytes code, char opcode) {
  if (code.size() < 4 || code[0] != '\x48' || code[1] != opcode || code[3] != '\x24') return 0;
  switch (code[2]) {
    case '\x2c': return 4;
    case '\x6c': return 5;
    case '\xac': return 8;
    default: return 0;
  }
}

}  // namespace

std::optional<u64> X86_64::call_target(Bytes before, u64 return_address) {
  if (x86::length_of_call_ending(before) != kDirectCallSize) return std::nullopt;
  const Bytes call = before.substr(before.size() - kDirectCallSize);
  return call[0] == '\xe8' ? std::optional(return_address + load<i32>(&call[1])) : std::nullopt;
}

std::vector<u64> X86_64::calls_to(Bytes code, u64 address, u64 target) {
  std::vector<u64> calls;
  x86::for_each_direct_call({code, address}, [&](u64 return_address, u64 callee) {
    if (callee == target) calls.push_back(return_address);
  });
  return calls;
}

std::vector<u64> X86_64::addresses_taken(Bytes code, u64 address) {
  return x86::addresses_taken({code, address});
}

// mov rsp, [REGISTER+NUMBER], where the register is neither rsp nor rbp.
bool X86_64::may_have_switched_stacks(Bytes before) {
  for (size_t at = before.find('\x8b', 1); at != Bytes::npos && at + 1 < before.size();
       at = before.find('\x8b', at + 1)) {
    const u8 operands = before[at + 1];
    const bool is_in_frame = before[at - 1] == '\x48' && (operands & 6) == 4;
    const bool loads_rsp = (before[at - 1] & 0xfe) == 0x48 && (operands & 0x38) == 0x20;
    if (loads_rsp && operands < 0xc0 && !is_in_frame) return true;
  }
  return false;
}

// The number of exit(2) goes into eax or al, at times by way of edx.
bool X86_64::ends_thread(Bytes function) {
  return has(function, "\x0f\x05") &&
         (has(function, "\xb8\x3c\0\0\0"sv) || has(function, "\xba\x3c\0\0\0"sv) ||
          has(function, "\xb0\x3c\x0f\x05"));
}

// The call goes through the vDSO, whose entry glibc keeps at gs:0x10, and the code after it loops.
bool I386::ends_thread(Bytes function) {
  return has(function, "\xb8\x01\0\0\0\x65\xff\x15\x10\0\0\0\xeb"sv) ||
         has(function, "\x31\xdb\x89\xd0\x65\xff\x15\x10\0\0\0\xeb"sv);
}

CfiRow X86_64::frame_pointer_row() {
  CfiRow row = x86::row_with_cfa(kFramePointer, 16);
  row.saved[row.saved_count++] = {kFramePointer, -2};
  return row;
}

CfiRow X86_64::by_frame_pointer(CfiRow row) {
  row.cfa_register = kFramePointer;
  row.cfa_offset = 16;
  return row;
}

std::optional<CfiRow> X86_64::signal_return_row(Bytes before, Bytes code) {
  for (const Bytes all : kSignalReturns) {
    for (const size_t done : {size_t{0}, all.size() - 2, all.size()}) {
      if (before.ends_with(all.substr(0, done)) && code.starts_with(all.substr(done))) {
        return row_of_ucontext();
      }
    }
  }
  return std::nullopt;
}

std::optional<CfiRow> X86_64::planted_row(Bytes code) {
  if (code.starts_with("\xf3\x0f\x1e\xfa")) code.remove_prefix(4);  // endbr64
  if (auto row = signal_return_row({}, code)) return row;
  // makecontext's trampoline finds the next context through rbx: mov rsp, rbx.
  if (!code.starts_with("\x48\x89\xdc")) return std::nullopt;
  CfiRow outermost;
  outermost.is_outermost = true;
  return outermost;
}

// Older releases move the stack pointer first, then store rbp, and then point it at that slot.
CfiRow X86_64::go_row(u32 frame_size, Bytes before, Bytes code) {
  constexpr char kStore = '\x89';
  constexpr char kLoad = '\x8b';
  constexpr char kLoadAddress = '\x8d';
  CfiRow row = x86::row_with_cfa(kStackPointer, static_cast<i32>(frame_size + 8));
  if (frame_size == 0 || rbp_and_stack_slot(code, kStore) > 0) return row;
  row.saved[row.saved_count++] = {kFramePointer, -2};
  const bool is_unset = rbp_and_stack_slot(code, kLoadAddress) > 0 ||
                        (code.starts_with("\x48\x89\xe5") && before.ends_with('\x55'));
  const bool is_restored = std::ranges::any_of(std::array<size_t, 3>{4, 5, 8}, [&](size_t length) {
    return before.size() >= length &&
           rbp_and_stack_slot(before.substr(before.size() - length), kLoad) == length;
  });
  row.has_frame_record = !is_unset && !is_restored;
  return row;
}

}  // namespace perfpipe::unwind
