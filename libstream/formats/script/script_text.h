// The parts of `perf script` text that depend on nothing but the event. Names in them are not yet
// made safe.
#pragma once

#include <string>
#include <vector>

#include "event/record.h"
#include "event/sample.h"
#include "formats/script/script_fields.h"

namespace perfpipe::script {

inline u64 number(const Value& value) { return value.to_u64().value_or(0); }

// Such as "1911.080235".
std::string seconds_text(u64 nanoseconds);

// The lines of --header, without their "# ", for a recording's `feature` and `attr` records.
std::vector<std::string> header_lines(const std::vector<Record>& head);

// Such as "PERF_RECORD_COMM exec: sh:7/7", for the types that pscript can show.
std::string record_text(const Record& record);

// The rarely chosen columns, on either side of the code's address.
void append_columns_before_ip(std::string& text, const Sample& sample, ScriptFields fields);
void append_columns_after_ip(std::string& text, const Sample& sample, ScriptFields fields);

}  // namespace perfpipe::script
