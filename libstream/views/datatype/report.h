#pragma once

#include "io/output.h"
#include "views/datatype/profile.h"

namespace perfpipe::datatype {

// This writes each type's layout with the samples on each member, hottest type first, and returns
// how many types that was. If `only_type` is not empty, others are left out.
size_t write_layouts(const Profile& profile, std::string_view only_type, io::Output& output);

// The lines give the share of samples that were typed, and a count for each reason for failure.
std::vector<std::string> statistics(const Profile& profile);

}  // namespace perfpipe::datatype
