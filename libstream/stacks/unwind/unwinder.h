// From registers and a copy of the stack to return addresses. This opens no files and knows no
// maps: it asks for the rule at each address.
//
// A step to a caller needs evidence, and a stack is whole only if it ends at a known root.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "base/cfi_row.h"
#include "event/frame.h"
#include "event/registers.h"

namespace perfpipe::unwind {

struct CodeAddress {
  Address ip;
  bool interrupted;  // rather than returned to

  // A return address belongs to the next line, or even the next function, if the call was the last
  // instruction. This is the one place that steps back into the call.
  u64 lookup_address() const { return interrupted ? ip : ip - 1; }

  bool operator==(const CodeAddress&) const = default;
};

// Where a function lies. It is entered at `start`.
struct Extent {
  u64 start;
  u64 end;
};

// What the frame pointer register holds at an address.
enum class FramePointer : u8 {
  kUnknown,  // the code is not at hand
  kKept,     // the function's own frame record, which leads to its caller
  kOuter,    // the record of a function further out, as Go guarantees
  kNotKept,  // that, or anything else
  kStale,    // a record on a stack that the thread has left for good
};

// Whether the row has no rule for the return address, which a link register then holds.
inline bool leaves_link_in_register(const CfiRow& row) {
  const auto is_for_it = [&](const auto& rule) { return rule.reg == row.return_column; };
  return !row.is_outermost && !(row.saved_count > 0 && is_for_it(row.saved[0])) &&
         !(row.unusual && std::ranges::any_of(row.unusual->registers, is_for_it));
}

// What is known about the code at an address.
struct Rule {
  SiteId site{};
  const ObjectId* object = &kNoObject;
  bool is_interrupted = false;
  bool is_mapped = false;
  bool is_generated = false;
  bool is_past_prologue = false;   // of generated code, going by the distance from its start
  bool may_be_returned_to = true;  // false if no call is there to have left this address
  bool is_planted = false;         // a return leads to its first byte, which called nothing
  bool jumps_out = false;          // the row leads past callers, as that of longjmp does
  bool switched_stacks = false;    // its caller is on another stack
  bool has_only_chains = false;    // stack copies of its architecture cannot be unwound
  bool has_live_link = false;      // the link register holds the return address
  bool has_plain_row = false;      // no root and no signal frame, which spares a chain the row
  FramePointer frame_pointer = FramePointer::kUnknown;
  std::optional<CfiRow> row;  // with none, the frame pointer is the only way on

  static Rule root() {
    Rule rule{.frame_pointer = FramePointer::kNotKept, .row = CfiRow()};
    rule.row->is_outermost = true;
    return rule;
  }
  // Nothing leads back to the stack that the function was called on.
  static Rule cut_off() {
    return {.switched_stacks = true, .frame_pointer = FramePointer::kStale, .row = {}};
  }

  bool is_root() const { return !has_plain_row && row && row->is_outermost; }
  bool is_signal_frame() const { return !has_plain_row && row && row->is_signal_frame; }
  bool can_be_caller() const { return is_mapped && may_be_returned_to; }
  bool is_skipped_by_chains() const { return frame_pointer >= FramePointer::kOuter; }
};

class RuleSource {
 public:
  virtual ~RuleSource() = default;
  // Rules and rows must stay valid until the walk returns.
  virtual const Rule& rule_at(CodeAddress address) = 0;
  // A second opinion, for when the rule's own row leads nowhere. Null if there is none.
  virtual const CfiRow* spare_row(const Rule& rule) = 0;
  // Whether the function is one that a process or thread starts in, whatever its row says.
  virtual bool starts_stack(const Rule& rule) = 0;
  // Whether the return address `caller` follows a direct call to the function of `callee`.
  virtual bool is_call_to(const Rule& caller, const Rule& callee) = 0;
  // These two serve only architectures with a link register.
  virtual bool are_in_one_function(const Rule& /*a*/, const Rule& /*b*/) { return false; }
  // See CodeRules.
  virtual std::span<const i64> calls_in_callee(const Rule& /*caller*/) { return {}; }
  // The same site, marked as lacking its caller.
  virtual SiteId with_gap(SiteId site) = 0;
};

// Why a walk stopped.
enum class Ending : u8 {
  kRoot,
  kCopyEnded,   // the caller lies beyond the copy, and no frame pointers lead on
  kOtherStack,  // the same, but on a stack that was not copied at all
  kNoWayOn,     // nothing shows where the caller is, or what it shows is no return address
  kChainBroke,  // the kernel's chain died in code that keeps no frame pointer
  kChainEnded,  // it ended elsewhere short of a root, as it does at the kernel's limit
};

struct Outcome {
  Ending ending = Ending::kNoWayOn;
  const Rule* last = nullptr;  // where it stopped
  const Rule* gap = nullptr;   // the outermost frame that was marked
  u64 bytes_needed = 0;        // of stack, to have got further; 0 if that is not known
};

struct UserState {
  const Registers& registers;  // any but the stack pointer may be missing
  Address ip;
  Bytes stack;
  // The kernel's walk along the frame pointers, from the interrupted address on. May be empty.
  std::span<const u64> chain;
};

}  // namespace perfpipe::unwind
