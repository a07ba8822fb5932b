// libtraceevent was written for formats and payloads that come straight from the kernel. Given
// others it follows null pointers, divides by zero and reads as far as a payload says. These
// functions decide what it may be shown.
#pragma once

#include <string>

#include "base/cursor.h"

struct tep_event;

namespace perfpipe::tracepoint {

// No field of a payload starts beyond this, and none is longer.
inline constexpr size_t kMaxTraceOffset = 0xffff;

// This keeps the fields of a tracefs format, and gives it a print format that prints nothing.
std::string fields_only(std::string_view format);
// This keeps the print format too, or is empty if that is not safe to parse. `layout` is what the
// library made of fields_only.
std::string with_print_format(std::string_view format, const tep_event& layout);

// This keeps the lines of tracefs's printk_formats that are safe to parse.
std::string safe_printk_formats(std::string_view text);

// Printing is safe if it stays within reach of the payload, which must be followed by zeros to a
// length of kPaddedPayloadSize.
inline constexpr size_t kPaddedPayloadSize = 10 * kMaxTraceOffset;
bool is_safe_to_print(const tep_event& event, const Cursor& payload);

}  // namespace perfpipe::tracepoint
