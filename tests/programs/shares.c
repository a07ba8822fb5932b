// Spends its time in several places: inlined, recursive and in the C library.
#include <stdlib.h>
#include <time.h>

static volatile unsigned long sink;

static inline __attribute__((always_inline)) void spin(int turns) {
  for (int i = 0; i < turns; i++) sink += i;
}

__attribute__((noinline)) void heavy(void) { spin(300000); }

__attribute__((noinline)) void recurse(int depth) {
  spin(20000);
  if (depth > 0) recurse(depth - 1);
  sink++;
}

int main(void) {
  while (clock() < CLOCKS_PER_SEC * 3 / 10) {
    heavy();
    recurse(5);
    for (int i = 0; i < 5000; i++) sink += strtoul("12345", NULL, 10);
  }
  return 0;
}
