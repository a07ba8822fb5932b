#pragma once

#include <string_view>

namespace perfpipe::render {

// The text of flame.css and flame.js.
std::string_view flame_style();
std::string_view flame_script();

}  // namespace perfpipe::render
