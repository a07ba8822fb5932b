// A loop that needs no frame.
#define BURN() \
  for (long turn = 0; turn < 12000000; ++turn) __asm__ volatile("")
