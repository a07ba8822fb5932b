#pragma once

#include <string>
#include <vector>

#include "base/hash.h"

namespace perfpipe::recorder {

// /proc shows a thread's kernel stack as text, and a sample needs addresses.
class KernelStacks {
 public:
  // The argument is the text of /proc/kallsyms.
  explicit KernelStacks(std::string kallsyms);
  KernelStacks(const KernelStacks&) = delete;

  // `text` is a `stack` file. The addresses come innermost first, up to one that is in doubt.
  std::vector<Address> parse(std::string_view text);
  // /proc leaves out the scheduler's own frames, which are the same in every wait.
  bool is_in_scheduler(Address address) const {
    return scheduler_start_ <= address && address < scheduler_end_;
  }

 private:
  struct Symbol {
    Address address;
    std::string_view name;
  };

  Address address_of(std::string_view frame) const;

  std::string kallsyms_;
  std::vector<Symbol> symbols_;
  StringMap<Address> known_frames_;
  Address scheduler_start_ = 0;
  Address scheduler_end_ = 0;
};

}  // namespace perfpipe::recorder
