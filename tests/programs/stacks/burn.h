// Uses a tenth of a second of CPU time in the calling function itself, however busy the machine is.
#pragma once

#include <time.h>

#define BURN()                                                                \
  for (const clock_t until = clock() + CLOCKS_PER_SEC / 10; clock() < until;) \
    for (volatile int spin = 0; spin < 2000000; spin++) {                     \
    }

// Keeps a function, and the calls that it makes, in the stack.
#define FRAME __attribute__((noinline))
#define NO_TAIL_CALL() __asm__ volatile("")
