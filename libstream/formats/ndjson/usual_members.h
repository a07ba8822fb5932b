// Most of a stream is samples spelled as Writer spells them. Matching that spelling is several
// times faster than parsing it. Whatever does not match is left for the general parser.
#pragma once

#include <vector>

#include "event/sample.h"

namespace perfpipe::ndjson {

// Sets in `sample` the members at the front of `json`, each with the comma before it, for as long
// as they are the usual ones, and returns the rest. The sample borrows from `json` and `callchain`.
std::string_view take_usual_members(std::string_view json, Sample& sample,
                                    std::vector<u64>& callchain);

}  // namespace perfpipe::ndjson
