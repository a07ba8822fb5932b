// recurse DEPTH FRAME_BYTES: main;down (DEPTH times);bottom
#include <stdlib.h>

#include "burn.h"

FRAME static void bottom(void) { BURN(); }

FRAME static void down(int depth, int frame_bytes) {
  volatile char frame[frame_bytes];
  frame[0] = 0;
  depth > 1 ? down(depth - 1, frame_bytes) : bottom();
  frame[0] = frame[0] + 1;
}

int main(int argc, char** argv) {
  if (argc == 3) down(atoi(argv[1]), atoi(argv[2]));
  return 0;
}
