// odd_frames KIND: stacks that need more than the usual unwinding rule, or a name from elsewhere.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "burn.h"

FRAME void worker(void) { BURN(); }

FRAME static void on_signal(int number) {
  worker();
  _exit(number == SIGILL ? 0 : 1);
}

// Interrupted at its very first byte, which a step back would put in the function before.
FRAME static void faults(void) { __builtin_trap(); }

// The call is its last instruction, so the return address lies in whatever follows.
FRAME __attribute__((noreturn)) static void never_returns(void) {
  worker();
  exit(0);
}
FRAME static void ends_in_call(void) { never_returns(); }

// Realigned and variable in size: the CFA is an expression.
FRAME static void realigned(int size) {
  volatile char aligned[64] __attribute__((aligned(64)));
  volatile char variable[size];
  aligned[0] = variable[0] = 0;
  worker();
  aligned[0] = aligned[1] + variable[0];
}

// Calls worker from code made at run time, which a perf map may list.
FRAME static void generate(int is_listed) {
  // push rbp; mov rbp, rsp; call rdi; pop rbp; ret
  static const unsigned char code[] = {0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3};
  void* page =
      mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  memcpy(page, code, sizeof code);
  if (is_listed) {
    char path[64];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    FILE* map = fopen(path, "w");
    fprintf(map, "%lx %zx made at run time\n", (unsigned long)page, sizeof code);
    fclose(map);
    fprintf(stderr, "%s\n", path);
  }
  ((void (*)(void (*)(void)))page)(worker);
  NO_TAIL_CALL();
}

int main(int argc, char** argv) {
  const char* kind = argc > 1 ? argv[1] : "";
  signal(SIGILL, on_signal);
  if (strcmp(kind, "realigned") == 0) realigned(argc);
  if (strcmp(kind, "listed") == 0) generate(1);
  if (strcmp(kind, "unlisted") == 0) generate(0);
  void (*volatile last)(void) = strcmp(kind, "signal") == 0 ? faults : ends_in_call;
  if (strcmp(kind, "signal") == 0 || strcmp(kind, "noreturn") == 0) last();
  return 0;
}
