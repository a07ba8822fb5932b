#pragma once

#include <span>
#include <string>

#include "base/log.h"
#include "io/output.h"
#include "views/buildids/inventory.h"

namespace perfpipe::buildids {

enum class ListFormat : u8 {
  kAutomatic,  // a table on a terminal; else keys for this host's package tools
  kIds,
  kTable,
  kRpm,
  kJson,
};

// This writes the items that have a build id, with no line twice. `root` is what /usr/lib is under.
void write_build_ids(std::span<const Item> items, ListFormat format, const std::string& root,
                     io::Output& output, const Log& log);

}  // namespace perfpipe::buildids
