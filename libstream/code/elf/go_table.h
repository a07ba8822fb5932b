// These are the old names, for callers that have yet to move.
#pragma once

#include "code/go/table.h"

namespace perfpipe::elf {
class GoTable : public go::Table {
 public:
  static std::unique_ptr<GoTable> in(const File& file) {
    const auto table = Table::in(file);
    return table ? std::make_unique<GoTable>(GoTable{*table}) : nullptr;
  }
};
}  // namespace perfpipe::elf
