#pragma once

#include <functional>
#include <string_view>

namespace perfpipe::tracepoint {

// The text after a tracepoint's "print fmt:" is well formed if it keeps to the part of C that
// libtraceevent understands, names only fields that exist, and divides only by positive numbers.
bool is_well_formed_print_format(std::string_view text,
                                 const std::function<bool(std::string_view)>& is_field);

}  // namespace perfpipe::tracepoint
