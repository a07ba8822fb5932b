// main;first;second;WORKER
#include "burn.h"

#ifndef WORKER
#define WORKER worker
#endif

FRAME void WORKER(void) { BURN(); }

FRAME static void second(void) {
  WORKER();
  NO_TAIL_CALL();
}

FRAME static void first(void) {
  second();
  NO_TAIL_CALL();
}

int main(void) {
  first();
  return 0;
}
