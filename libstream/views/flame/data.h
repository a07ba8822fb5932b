#pragma once

#include "io/output.h"
#include "views/flame/layout.h"

namespace perfpipe::flame {

// flame.js gets every stack, drawn or not, so that a zoom reveals frames that were too narrow to
// draw, and a search counts them. Each list is the text of the <metadata> elements of one class:
//
//   labels   a line for each: its colour's number, its name and any shorter form, between tabs
//   stacks   for each column: how many frames it shares with the last, how many it adds, and their
//            labels. A number is five bits to a character, lowest first, added to '?', or to '_'
//            if more follow
//   after    each column's weight and a space
//   before   the same, in a comparison
void write_data(const Layout& layout, io::Output& output);

}  // namespace perfpipe::flame
