#pragma once

#include <string>

#include "base/types.h"

namespace perfpipe::flame {

// Any bytes become one line that is safe as XML text or as an attribute's value.
std::string xml_text(Bytes bytes);

}  // namespace perfpipe::flame
