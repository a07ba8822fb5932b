#pragma once

#include "base/types.h"

namespace perfpipe {

// Takes a part of a file's mapping out of resident memory. It stays readable, at the price of page
// faults. A file must back the memory, since anything else would come back as zeros.
void evict_pages(Bytes mapped);

}  // namespace perfpipe
