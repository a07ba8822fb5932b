#pragma once

#include <memory>

#include "base/hash.h"
#include "code/dwarf/cfi.h"
#include "code/objects/finder.h"
#include "stacks/symbolize/site.h"

namespace perfpipe::symbolize {

// A user-space object as the recording identifies it, with the binary that was found for it, if
// any. All processes that map it share its sites.
class Image final : public SymbolSource {
 public:
  Image(const ObjectId& id, objects::Found found, const objects::NameStyle& style,
        SiteTable& sites);

  Site& site_at(FileOffset offset, bool interrupted);
  Naming name(const Frame& frame) override;
  Role role_at(FileOffset offset);

 private:
  Site& make_site(FileOffset offset, bool interrupted);
  std::optional<CfiRow> row_at(FileOffset offset, bool interrupted);
  std::optional<ElfAddress> address_of(FileOffset offset) const;

  const ObjectId& id_;
  objects::Found found_;
  const objects::NameStyle& style_;
  SiteTable& sites_;
  const unwind::Architecture* architecture_ = nullptr;
  std::unique_ptr<dwarf::Cfi> cfi_;
  ByInterruption<HashMap<FileOffset, Site*>> by_offset_;
};

}  // namespace perfpipe::symbolize
