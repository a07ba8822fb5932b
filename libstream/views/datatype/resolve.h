#pragma once

#include "views/datatype/site.h"

namespace perfpipe::datatype {

// What one sample adds to its site.
struct Evidence {
  EventKind event;
  Address ip = 0;
  std::optional<Address> address;
  const Registers* registers = nullptr;
};

// The member that the sample touched, or why that is not known.
Hit resolve(Program& program, const Site& site, const Evidence& evidence);

}  // namespace perfpipe::datatype
