#pragma once

#include <map>
#include <variant>

#include "base/hash.h"
#include "formats/perfdata/writer.h"
#include "record/events/layout.h"

namespace perfpipe::recorder {

// The kernel reports no module that it loads, and no BPF program that is there already or that
// another task loads. So these are looked for when a sample leaves the kernel's own code.
class KernelCode {
 public:
  KernelCode();

  // This writes a record for each module and BPF function that the sample is the first to be in.
  void introduce(const RawRecord& sample, const perf_event_attr& attr, u64 event_id,
                 perfdata::Writer& writer);
  // This is for a reader that knows nothing yet.
  void start_over();

 private:
  struct Entry {
    Address start = 0;
    std::string name;
    std::variant<Mapping, Ksymbol> code;
    bool is_written = false;
  };

  void introduce(Address address, const perfdata::Trailer& trailer, perfdata::Writer& writer);
  static void write(Entry& entry, const perfdata::Trailer& trailer, perfdata::Writer& writer);
  Entry* find(Address address);
  void look(u64 time);

  std::optional<Mapping> text_;
  std::map<Address, Entry> by_end_;
  HashSet<Address> strays_;  // in nothing that can be listed, such as a trampoline
  std::optional<u64> last_look_;
};

}  // namespace perfpipe::recorder
