// Replaces one page of its text with a copy in anonymous memory, as loaders for huge pages do, and
// runs it until its standard input ends. "patched" makes the copy an untrue one, and
// "slowly" copies into memory that has long been executable.
#define _GNU_SOURCE
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

enum { kPage = 4096 };

extern char __start_hot_text[];

__attribute__((noinline, section("hot_text"), aligned(kPage))) void moved(void) {
  for (volatile int round = 0; round < 1000000; ++round) continue;
}
__asm__(".pushsection hot_text, 1, \"ax\"; .balign 4096; .popsection");

int main(int argc, char** argv) {
  const char* mode = argc > 1 ? argv[1] : "";
  const int is_slow = strcmp(mode, "slowly") == 0;
  char copy[kPage];
  memcpy(copy, __start_hot_text, kPage);
  if (strcmp(mode, "patched") == 0) copy[kPage - 1] ^= 1;
  const int flags = MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS;
  const int protection = PROT_READ | PROT_WRITE | (is_slow ? PROT_EXEC : 0);
  if (mmap(__start_hot_text, kPage, protection, flags, -1, 0) == MAP_FAILED) return 1;
  if (is_slow) poll(NULL, 0, 120);
  memcpy(__start_hot_text, copy, kPage);
  if (mprotect(__start_hot_text, kPage, PROT_READ | PROT_EXEC) != 0) return 1;
  puts("moved");
  fflush(stdout);
  for (struct pollfd input = {0, POLLIN, 0}; poll(&input, 1, 0) == 0;) moved();
}
