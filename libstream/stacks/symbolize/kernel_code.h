#pragma once

#include <deque>

#include "process/address_space.h"
#include "stacks/symbolize/build_id_table.h"
#include "stacks/symbolize/kernel_symbols.h"

namespace perfpipe::symbolize {

// From kernel addresses to sites: in the kernel itself, a module or a BPF program.
class KernelCode {
 public:
  KernelCode(const Settings& settings, const Origin& origin, const BuildIdTable& build_ids,
             objects::Finder& finder, SiteTable& sites, const Log& log)
      : settings_(settings),
        origin_(origin),
        build_ids_(build_ids),
        finder_(finder),
        sites_(sites),
        log_(log) {}

  // Follows kernel maps and ksymbol records. A header forgets them.
  void note(const Record& record);
  static bool heeds(const Record& record);

  Site& site_at(unwind::CodeAddress address) {
    Site*& site = by_address_[address.interrupted][address.ip];
    if (site == nullptr) site = &make_site(address);
    return *site;
  }

  // Starts loading on first use, by when the recording has said which kernel it is.
  KernelSymbols& symbols();
  // Whether naming a frame now would have to wait.
  bool is_loading() const { return symbols_ != nullptr && symbols_->is_loading(); }

 private:
  void note_mapping(const Mapping& mapping);
  void note_ksymbol(const Record& record);
  void forget_sites(Address start, u64 size);
  Site& make_site(unwind::CodeAddress address);

  const Settings& settings_;
  const Origin& origin_;
  const BuildIdTable& build_ids_;
  objects::Finder& finder_;
  SiteTable& sites_;
  const Log& log_;

  KernelAnchor anchor_;
  process::AddressSpace modules_;
  process::AddressSpace ksymbols_;  // each object's path is a symbol's name
  std::deque<ObjectId> objects_;
  ByInterruption<HashMap<Address, Site*>> by_address_;
  KallsymsLoader loader_;
  std::deque<KernelSymbols> symbols_of_recordings_;
  KernelSymbols* symbols_ = nullptr;
};

}  // namespace perfpipe::symbolize
