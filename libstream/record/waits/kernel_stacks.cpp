#include "record/waits/kernel_stacks.h"

#include "base/text.h"

namespace perfpipe::recorder {

// Each line is "ADDRESS TYPE NAME", and a module's goes on with a tab and "[MODULE]".
KernelStacks::KernelStacks(std::string kallsyms) : kallsyms_(std::move(kallsyms)) {
  for (std::string_view text = kallsyms_; !text.empty();) {
    std::string_view line = take_until(text, '\n');
    const Address address = parse_hex(take_until(line, ' ')).value_or(0);
    take_until(line, ' ');
    if (address != 0) symbols_.push_back({address, line});
    if (line == "__sched_text_start") scheduler_start_ = address;
    if (line == "__sched_text_end") scheduler_end_ = address;
  }
}

std::vector<Address> KernelStacks::parse(std::string_view text) {
  std::vector<Address> stack;
  while (!text.empty()) {
    std::string_view frame = take_until(text, '\n');
    take_until(frame, ' ');
    auto known = known_frames_.find(frame);
    if (known == known_frames_.end()) known = known_frames_.emplace(frame, address_of(frame)).first;
    if (known->second == 0) break;
    stack.push_back(known->second);
  }
  return stack;
}

// A frame is "NAME+OFFSET/SIZE", perhaps with " [MODULE]". The size tells namesakes apart.
Address KernelStacks::address_of(std::string_view frame) const {
  std::string name(take_until(frame, '+'));
  const auto offset = parse_hex(take_until(frame, '/'));
  const auto size = parse_hex(take_until(frame, ' '));
  if (!offset || !size) return 0;
  if (!frame.empty()) name.append("\t").append(frame);

  std::vector<Address> named;
  std::vector<Address> fitting;
  for (size_t index = 0; index < symbols_.size(); ++index) {
    if (symbols_[index].name != name) continue;
    const Address start = symbols_[index].address;
    named.push_back(start);
    if (index + 1 < symbols_.size() && symbols_[index + 1].address == start + *size) {
      fitting.push_back(start);
    }
  }
  const std::vector<Address>& found = named.size() == 1 ? named : fitting;
  return found.size() == 1 ? found.front() + *offset : 0;
}

}  // namespace perfpipe::recorder
