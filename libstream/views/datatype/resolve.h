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

struct Resolution {
  Hit hit;                           // the member that the sample touched, or why that is not known
  std::optional<Address> address{};  // of the access, if the sample shows it
  bool is_store = false;
};

Resolution resolve(Program& program, const Site& site, const SampledValues& values);

}  // namespace perfpipe::datatype
