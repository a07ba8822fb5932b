#pragma once

#include "views/datatype/site.h"

namespace perfpipe::datatype {

// These values are what one sample adds to what the code tells of its site.
struct SampledValues {
  EventKind event;
  Address ip = 0;
  std::optional<Address> address;
  const Registers* registers = nullptr;
};

// The hit is the member that the sample touched, or says why that is not known.
Hit resolve(Program& program, const Site& site, const SampledValues& values);

}  // namespace perfpipe::datatype
