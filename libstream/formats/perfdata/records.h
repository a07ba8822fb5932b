// These turn records other than samples into named fields. They all throw Malformed.
#pragma once

#include "event/record.h"
#include "formats/perfdata/event_table.h"
#include "formats/perfdata/field_reader.h"

namespace perfpipe::perfdata {

// `event` gives the layout of the trailer, if there is one.
Record decode_kernel_record(const RawRecord& raw, const Event* event);
// This is for the records that perf writes by itself.
Record decode_recorder_record(const RawRecord& raw);

// `kind` is "record" or "feature".
Record unknown_record(std::string_view kind, u64 number, u64 size);

// Reads the body of a build-id record, of which the build-id feature is a list.
void read_build_id(FieldReader& r, u16 misc, bool has_pid);

}  // namespace perfpipe::perfdata
