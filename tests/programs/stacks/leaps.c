// Ways to come by a stack other than by calls and returns. The argument picks one.
#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#include "burn.h"

#define REPEAT(times)                                                        \
  for (const clock_t until = clock() + CLOCKS_PER_SEC / 5; clock() < until;) \
    for (volatile int round = 0; round < (times); round++)

static ucontext_t home, away;
static jmp_buf landing_place;

FRAME void worker(void) { BURN(); }

FRAME void fiber(void) {
  worker();
  for (;;) swapcontext(&away, &home);
}

FRAME void* scheduler(void* unused) {
  REPEAT(1000) swapcontext(&home, &away);
  return unused;
}

// The fiber is made on one thread and run on another.
FRAME void maker(void) {
  getcontext(&away);
  away.uc_stack.ss_size = 1 << 16;
  away.uc_stack.ss_sp = calloc(1, away.uc_stack.ss_size);
  makecontext(&away, fiber, 0);
  pthread_t thread;
  pthread_create(&thread, NULL, scheduler, NULL);
  pthread_join(thread, NULL);
}

FRAME void leaves(void) { _longjmp(landing_place, 1); }

FRAME void lands(void) {
  REPEAT(100000) {
    if (!_setjmp(landing_place)) leaves();
  }
}

int main(int argc, char** argv) {
  argc > 1 && strcmp(argv[1], "fiber") == 0 ? maker() : lands();
  NO_TAIL_CALL();
  return 0;
}
