#pragma once

#include "io/output.h"
#include "profile/profile.h"
#include "views/annotate/style.h"

namespace perfpipe::annotate {

// This writes a row for the routine, and for each line and instruction: see annotation.schema.json.
void write_json(const profile::Profile& profile, const Listing& listing, const Style& style,
                io::Output& output);

}  // namespace perfpipe::annotate
