#pragma once

#include "code/typeflow/why.h"

namespace perfpipe::datatype {

using typeflow::kWhyCount;
using typeflow::Why;

struct Explanation {
  std::string_view name;  // the `why` of NDJSON
  std::string_view meaning;
  std::string_view remedy;  // empty if there is nothing that the user can do
};

const Explanation& explain(Why why);

}  // namespace perfpipe::datatype
