// Spends its time under frames of many shapes, each of which `main` calls. It uses no C library,
// so that it is small and wholly ours, and a recording of it can be kept.
#include "burn.h"

#define PLACE __attribute__((noinline))
#define NO_TAIL_CALL() __asm__ volatile("" ::: "memory")

void in_library(void);

static inline __attribute__((always_inline)) void system_call(long number, long a, long b, long c,
                                                              long d) {
  register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b;
  register long x2 __asm__("x2") = c, x3 __asm__("x3") = d;
  __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3) : "memory");
}

PLACE void leaf(void) { BURN(); }

// The link register is live in the leaf, and stale in the loop after it.
PLACE void caller(void) {
  leaf();
  BURN();
}

PLACE void large(void) {
  volatile char ballast[6000];
  ballast[0] = 0;
  leaf();
  ballast[5999] = 0;
}

PLACE void larger_than_copy(void) {
  volatile char ballast[70000];
  ballast[0] = 0;
  leaf();
  ballast[69999] = 0;
}

PLACE void variable(long size) {
  volatile char ballast[size];
  ballast[0] = 0;
  leaf();
  ballast[1] = 0;
}

PLACE void aligned(void) {
  _Alignas(256) volatile char ballast[256];
  ballast[0] = 0;
  leaf();
  ballast[1] = 0;
}

PLACE void recurse(int depth) {
  depth == 1 ? leaf() : recurse(depth - 1);
  NO_TAIL_CALL();
}

PLACE void through_plt(void) {
  in_library();
  NO_TAIL_CALL();
}

PLACE void handler(int unused) {
  leaf();
  NO_TAIL_CALL();
}

void restorer(void);
__asm__(
    ".text\nnop\n.type restorer, %function\nrestorer: mov x8, 139\nsvc 0\n.size restorer, 8\n"
    ".global _start\n.type _start, %function\n_start: mov x29, 0\nmov x30, 0\nbl main\n"
    "mov x8, 93\nsvc 0\n.size _start, 20");

// It has no frame, so its caller is only in the link register that the kernel saved.
PLACE void interrupted(void) { system_call(129 /* kill */, 0, 23 /* SIGURG */, 0, 0); }

PLACE void signalled(void) {
  const long action[] = {(long)handler, 0x04000000 /* SA_RESTORER */, (long)restorer, 0};
  system_call(154 /* setpgid */, 0, 0, 0, 0);
  system_call(134 /* rt_sigaction */, 23, (long)action, 0, 8);
  interrupted();
  NO_TAIL_CALL();
}

PLACE void asleep(void) {
  static const long kTime[] = {0, 400000000};
  system_call(101 /* nanosleep */, (long)kTime, 0, 0, 0);
}

PLACE void sleeper(void) {
  asleep();
  NO_TAIL_CALL();
}

PLACE void waiting(void) {
  sleeper();
  NO_TAIL_CALL();
}

int main(void) {
  volatile int size = 100, depth = 5;
  caller();
  large();
  larger_than_copy();
  variable(size);
  aligned();
  recurse(depth);
  through_plt();
  signalled();
  waiting();
  return 0;
}
