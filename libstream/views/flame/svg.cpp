#include "views/flame/svg.h"

#include "views/flame/data.h"
#include "views/flame/picture.h"
#include "views/flame/sizes.h"
#include "views/flame/xml.h"

// The paths are from the project's root, where the compiler runs. mk/flame.mk tracks them. The
// scripts share one scope, and the last starts the page.
asm(R"(
    .pushsection .rodata
  perfpipe_flame_css:
    .irp part, picture, page
    .incbin "libstream/views/flame/page/\part\().css"
    .endr
    .byte 0
  perfpipe_flame_js:
    .irp part, dom, tree, times, profile, wording, palette, search, scene, header, timeline, graph, functions, card, keys, page
    .incbin "libstream/views/flame/page/\part\().js"
    .endr
    .byte 0
    .popsection
)");

extern "C" [[gnu::visibility("hidden")]] const char perfpipe_flame_css[];
extern "C" [[gnu::visibility("hidden")]] const char perfpipe_flame_js[];

namespace perfpipe::flame {

void write_svg(const Graph& graph, io::Output& output) {
  const Picture picture(graph);
  output.print(R"(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}"
 {2}>
<title>{3}</title>
<style><![CDATA[
{4}]]></style>
<g id="picture"><rect class="paper" width="100%" height="100%"/>
{5}</g>
)",
               kWidth, picture.height, settings_for(graph), xml_text(graph.heading.title),
               std::string_view(perfpipe_flame_css), picture.svg);
  write_data(graph, output);
  output.print("<script><![CDATA[\n{}]]></script>\n</svg>\n", std::string_view(perfpipe_flame_js));
}

}  // namespace perfpipe::flame
