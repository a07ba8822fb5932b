#pragma once

#include "io/output.h"
#include "views/flame/graph.h"

namespace perfpipe::flame {

// The script gets every stack, drawn or not, so that a zoom reveals frames that were too narrow to
// draw, and a search counts them. Each list is the text of the <metadata> elements of one class:
//
//   labels   a line for each, with tabs between: its colour, its kind, "s" and "w" if its share and
//            its weight really changed, its name, any shorter form, and each place's object and
//            line
//   stacks   for each column: how many labels it shares with the last, how many it adds, and those
//   places   for each column: how many places it shares with the last, and the rest of them, but
//            only for labels that have several
//   after    each column's weight and a space
//   before   the same, in a comparison
//   threads  a line for each lane: its tid, a tab and its name
//   runs     for each column: how many runs it has, and for each its lane, its first bucket, its
//            length, and its weight in grains
//
// In stacks, places and runs, a number is five bits to a character, lowest first, added to '?', or
// to '_' if more follow.
void write_data(const Graph& graph, io::Output& output);

// The result is the attributes of the root element that the script reads.
std::string settings_for(const Graph& graph);

}  // namespace perfpipe::flame
