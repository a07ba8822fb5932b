#pragma once

#include <string_view>

namespace perfpipe::flame {

// The text of flame.css and flame.js.
std::string_view flame_style();
std::string_view flame_script();

}  // namespace perfpipe::flame
