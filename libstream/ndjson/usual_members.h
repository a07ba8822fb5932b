// Most of a stream is samples spelled as Writer spells them. Matching that spelling is several
// times faster than parsing it. Whatever does not match is left for the general parser.
#pragma once

#include <vector>

#include "event/sample.h"

namespace perfpipe::ndjson {

// Removes members, each with the comma before it, from the front of `json` for as long as they are
// the usual ones, and sets them in `sample`. Its views borrow from `json` and `callchain`.
void take_usual_members(std::string_view& json, Sample& sample, std::vector<u64>& callchain);

}  // namespace perfpipe::ndjson
