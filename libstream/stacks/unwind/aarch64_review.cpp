#include "stacks/unwind/aarch64_review.h"

#include "stacks/unwind/aarch64/aarch64.h"

namespace perfpipe::unwind {

void review_rule(Rule& rule, const aarch64::PathsFromEntry::Finding& found, CodeAddress at) {
  using Reach = aarch64::PathsFromEntry::Reach;
  CfiRow& row = *rule.row;
  const CfiRow& seen = found.row;
  const bool is_plain =
      row.return_column == Aarch64::kLinkRegister && !row.is_signal_frame && !row.is_outermost;
  if (!is_plain) return;

  if (at.interrupted && found.reach != Reach::kGuessed) {
    // longjmp and setcontext load the link register with the address that they go to.
    if (found.has_lost_link && found.reach == Reach::kSure && leaves_link_in_register(row)) {
      rule = Rule::cut_off();
      return;
    }
    const bool is_other_frame =
        row.cfa_register == Aarch64::kStackPointer
            ? row.cfa_offset != seen.cfa_offset
            : row.cfa_register == Aarch64::kFramePointer && !seen.has_frame_record;
    const bool lacks_push = leaves_link_in_register(row) && Aarch64::return_slot_in(seen);
    // Code without a frame may follow a call that never returns, and seem to have that call's.
    const bool is_believed = found.reach == Reach::kSure || !leaves_link_in_register(row);
    if ((is_other_frame || lacks_push) && is_believed && !found.has_lost_link &&
        seen.cfa_register == Aarch64::kStackPointer) {
      row = seen;
    }
    rule.has_live_link = found.has_live_link;
  }
  row.has_frame_record =
      seen.has_frame_record && Aarch64::record_in(row) == Aarch64::record_in(seen);
  const bool is_restored = at.interrupted && found.reach != Reach::kGuessed &&
                           found.has_live_link && !seen.has_frame_record;
  rule.frame_pointer = Aarch64::keeps_frame_pointer(row) && !is_restored ? FramePointer::kKept
                                                                         : FramePointer::kNotKept;
}

}  // namespace perfpipe::unwind
