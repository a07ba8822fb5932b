#pragma once

#include "code/dwarf/cfi.h"
#include "code/elf/loaded_image.h"
#include "code/go/table.h"
#include "stacks/sites/binary_code.h"

namespace perfpipe::sites {

// Go lists the size of each frame, and every function that has a frame keeps a frame pointer. But
// its runtime moves between stacks, and past such a move the sizes lead into stale memory. Only the
// frame pointer leads back to the goroutine.
class GoRules {
 public:
  // Without a table, the sizes come from .debug_frame.
  GoRules(BinaryCode& code, const go::Table* table, dwarf::Cfi& cfi)
      : code_(code), table_(table), cfi_(cfi) {}

  // There is none for code that is not Go's.
  std::optional<unwind::Rule> rule_at(unwind::CodeAddress at);

  bool is_go(unwind::CodeAddress at) { return frame_size(at.lookup_address()).has_value(); }
  std::optional<CfiRow> spare_row(unwind::CodeAddress at);

  // Until 1.21 the functions that switch stacks have no frame, so frame pointers skip their caller.
  // This finds its return address, if only one call fits the frames on either side.
  std::optional<u64> caller_of_switch(std::optional<unwind::CodeAddress> inner,
                                      unwind::CodeAddress at,
                                      std::optional<unwind::CodeAddress> outer);

 private:
  std::optional<u32> frame_size(u64 address);
  std::optional<unwind::Rule> rule_after_switch(unwind::CodeAddress at,
                                                const BinaryCode::Function& function);
  std::optional<CfiRow> row_past_c_code(u32 size_of_callback);
  std::optional<BinaryCode::Function> callee_before(unwind::CodeAddress at);
  const std::vector<u64>& all_calls_to(u64 target);
  bool passes_function(u64 call, u64 previous_call, u64 function);

  BinaryCode& code_;
  const go::Table* table_;
  dwarf::Cfi& cfi_;
  HashMap<u64, std::vector<u64>> calls_;  // by their target
  std::optional<elf::LoadedImage> image_;
};

}  // namespace perfpipe::sites
