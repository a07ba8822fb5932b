#pragma once

#include "code/disasm/assembly.h"
#include "code/disasm/instruction.h"
#include "views/annotate/address_names.h"
#include "views/annotate/listing.h"
#include "views/annotate/members.h"
#include "views/annotate/ranking.h"

namespace perfpipe::annotate {

// The lister makes listings, and keeps what those of one binary share.
class Lister {
 public:
  // Without `members`, accesses get no types.
  Lister(const profile::StackTable& stacks, const std::vector<Place>& places, SourcePaths paths,
         disasm::Syntax syntax, Members* members)
      : stacks_(stacks),
        places_(places),
        sources_(std::move(paths)),
        syntax_(syntax),
        members_(members) {}

  Listing list(const Routine& routine, const std::vector<Visit>& visits);

 private:
  void add_instructions(Listing& listing, const std::vector<Visit>& visits);
  Instruction read(const Routine& routine, Bytes code, const disasm::Instruction& decoded);
  void add_lines(Listing& listing);

  const profile::StackTable& stacks_;
  const std::vector<Place>& places_;
  Sources sources_;
  disasm::Syntax syntax_;
  Members* members_;
  std::map<objects::Binary*, AddressNames> names_;
};

}  // namespace perfpipe::annotate
