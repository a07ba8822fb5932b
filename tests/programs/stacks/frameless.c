// main;first;second;leaf, where gcc -O2 gives the leaf no frame even if it keeps frame pointers.
#include "burn.h"

volatile int turns;

static inline __attribute__((always_inline)) void spin(void) {
  for (int i = 0; i < 200000000; i++) turns = i;
}

FRAME void leaf(void) { spin(); }

FRAME void second(void) {
  leaf();
  NO_TAIL_CALL();
}

FRAME void first(void) {
  second();
  NO_TAIL_CALL();
}

int main(void) {
  first();
  return 0;
}
