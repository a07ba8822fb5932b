#pragma once

#include <vector>

#include "base/hash.h"
#include "stacks/unwind/x86_64/frame_layout.h"

namespace perfpipe::unwind::x86 {

// Finds a path from an address to a return, and undoes each of its instructions from the last to
// the first. That gives a row for every address on the path, so later searches are short.
// It needs no symbols.
class PathsToReturn {
 public:
  PathsToReturn(Bytes code, u64 address) : text_{code, address} {}

  std::optional<CfiRow> row_at(u64 address);
  std::optional<CfiRow> row_in_call_before(u64 return_address);

 private:
  // The CFA is `offset` more than a register, or than the word at `slot` from that register.
  struct Layout {
    disasm::Register base = disasm::kRsp;
    bool ends_in_return = true;  // rather than in a jump to another function
    std::optional<i64> slot;
    i64 offset = CfiRow::kWordSize;
    Places places{};

    std::optional<i64> from_cfa(Sum address) const;
    bool undo(const Effect& effect);
  };

  const Layout* layout_at(u64 address);
  std::vector<u64> find_path(u64 start);
  void lay_out(const std::vector<u64>& path);
  std::optional<Layout> layout_of_exit(const disasm::Instruction& instruction) const;
  bool is_thunk_call(const disasm::Instruction& instruction) const;
  bool has_come_back(const disasm::Instruction& call, const Layout& after);

  Text text_;
  HashMap<u64, std::optional<Layout>> layouts_;  // empty where no path leads on
  int depth_ = 0;                                // of searches in the functions that are called
};

}  // namespace perfpipe::unwind::x86
