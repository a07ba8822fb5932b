// These parts of `perf script` text depend on nothing but the event. The caller escapes them.
#pragma once

#include <string>
#include <vector>

#include "event/record.h"
#include "event/sample.h"
#include "formats/script/fields.h"

namespace perfpipe::script {

inline u64 number(const Value& value) { return value.to_u64().value_or(0); }

// `head` holds a recording's `feature` and `attr` records. The lines lack their "# ".
std::vector<std::string> header_lines(const std::vector<Record>& head);

// The text looks like "PERF_RECORD_COMM exec: sh:7/7". The record must be one that pscript shows.
std::string record_text(const Record& record);

// The rarely chosen columns stand on either side of the code's address.
void append_columns_before_ip(std::string& text, const Sample& sample, FieldSet fields);
void append_columns_after_ip(std::string& text, const Sample& sample, FieldSet fields);

}  // namespace perfpipe::script
