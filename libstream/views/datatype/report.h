#pragma once

#include "io/output.h"
#include "views/datatype/profile.h"

namespace perfpipe::datatype {

struct ReportOptions {
  std::string only_type;   // if not empty, others are left out
  bool shows_all = false;  // cold types and members too
};

// For each event this ranks the types and members, tells of false sharing, and then writes the
// layouts. The result is false if there is no type to show.
bool write_report(const Profile& profile, const ReportOptions& options, io::Output& output);

// These lines tell of false sharing as the report does.
std::vector<std::string> false_sharing(const Profile& profile);

// The lines give the share of samples that were typed, and a count for each reason for failure.
std::vector<std::string> statistics(const Profile& profile);

}  // namespace perfpipe::datatype
