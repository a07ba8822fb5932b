#include "stacks/unwind/x86_64/references.h"

#include <algorithm>

namespace perfpipe::unwind::x86 {

// lea REGISTER, [rip+NUMBER]
std::vector<u64> addresses_taken(Text text) {
  const Bytes code = text.bytes;
  std::vector<u64> taken;
  for (size_t at = code.find('\x8d', 1); at != Bytes::npos && at + 6 <= code.size();
       at = code.find('\x8d', at + 1)) {
    if ((code[at - 1] & 0xfb) == 0x48 && (code[at + 1] & 0xc7) == 0x05) {
      taken.push_back(text.address + at + 6 + load<i32>(&code[at + 2]));
    }
  }
  return taken;
}

std::vector<u64> function_entries(Text text) {
  std::vector<u64> entries = addresses_taken(text);
  for_each_direct_call(text, [&](u64 return_address, u64 target) {
    // A displacement of 0xe8 that is followed by a zero looks like a call to the next instruction.
    if (target != return_address && text.holds(target)) entries.push_back(target);
  });
  std::ranges::sort(entries);
  entries.erase(std::unique(entries.begin(), entries.end()), entries.end());
  return entries;
}

}  // namespace perfpipe::unwind::x86
