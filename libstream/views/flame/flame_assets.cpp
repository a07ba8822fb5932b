#include "views/flame/flame_assets.h"

// The paths are from the project's root, where the compiler runs. mk/render.mk tracks them.
asm(R"(
    .pushsection .rodata
  perfpipe_flame_css:
    .incbin "libstream/views/flame/flame.css"
    .byte 0
  perfpipe_flame_js:
    .incbin "libstream/views/flame/flame.js"
    .byte 0
    .popsection
)");

extern "C" [[gnu::visibility("hidden")]] const char perfpipe_flame_css[];
extern "C" [[gnu::visibility("hidden")]] const char perfpipe_flame_js[];

namespace perfpipe::flame {

std::string_view flame_style() { return perfpipe_flame_css; }
std::string_view flame_script() { return perfpipe_flame_js; }

}  // namespace perfpipe::flame
