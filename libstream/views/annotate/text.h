#pragma once

#include "io/output.h"
#include "profile/profile.h"
#include "views/annotate/style.h"

namespace perfpipe::annotate {

void write_heading(const profile::Profile& profile, const Style& style, io::Output& output);
void write_text(const Listing& listing, const Style& style, io::Output& output);

}  // namespace perfpipe::annotate
