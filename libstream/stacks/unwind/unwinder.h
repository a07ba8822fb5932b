// From registers and a copy of the stack to return addresses. This opens no files and knows no
// maps: it asks for the rule at each address.
#pragma once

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

// What is known about the code at an address.
struct Rule {
  SiteId site{};
  bool is_mapped = false;
  bool lacks_frame_pointer = false;  // so a chain of frame pointers skips its caller
  std::optional<CfiRow> row;         // with none, the frame pointer is the only way on
};

class RuleSource {
 public:
  virtual ~RuleSource() = default;
  // The rule must stay valid until the walk returns.
  virtual const Rule& rule_at(CodeAddress address) = 0;
};

// Why a walk stopped.
enum class Ending : u8 {
  kRoot,
  kCopyEnded,  // the caller lies beyond the copy, and no frame pointers lead on to the root
  kNoWayOn,    // there is no CFI and no frame pointer, or they lead to nonsense
};

struct UserState {
  const Registers& registers;
  Bytes stack;
  // The kernel's walk along the frame pointers, from the interrupted address on. May be empty.
  std::span<const u64> chain;
};

}  // namespace perfpipe::unwind
