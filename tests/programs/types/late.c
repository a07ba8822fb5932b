// Accesses that a timer or a watchpoint reports one instruction late.
// usage: late chase | joined | watch
#include <stdlib.h>
#include <string.h>

#include "cases.h"

#define NODES (1 << 19)

struct node {
  long key, spare[4];
  struct node* next;
  long tail[2];
};
struct totals {
  int reads, writes;
  long bytes, calls;
};

struct totals totals __attribute__((aligned(16)));
_Thread_local struct totals thread_totals;

// The load overwrites the register that holds its address.
CASE long chase(struct node* node, long steps) {
  while (steps-- > 0) {
    node = node->next;
    __asm__ volatile("nop" : "+r"(node));
  }
  return node->key;
}

// What follows the load is also the target of a branch.
CASE long joined(struct node* node, long steps) {
  while (steps-- > 0) {
    __asm__ volatile("test %0, %0; jz 1f; mov 40(%0), %0; 1: nop" : "+r"(node));
  }
  return node->key;
}

CASE void count_write(struct totals* into) { into->writes++; }
CASE void count_read(void) { totals.reads++; }
CASE void count_in_thread(void) { thread_totals.bytes++; }

static struct node* make_ring(void) {
  struct node* nodes = calloc(NODES, sizeof *nodes);
  // This generator visits every node before it repeats.
  for (unsigned i = 0; i < NODES; ++i) nodes[i].next = &nodes[(i * 1664525 + 12345) % NODES];
  return nodes;
}

int main(int argc, char** argv) {
  const char* mode = argv[argc - 1];
  if (strcmp(mode, "chase") == 0) return (int)chase(make_ring(), 3000000);
  if (strcmp(mode, "joined") == 0) return (int)joined(make_ring(), 3000000);
  for (int i = 0; i < 10; ++i) {
    count_write(&totals);
    count_read();
    count_in_thread();
  }
  return 0;
}
