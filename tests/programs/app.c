// The ./app of the manual's examples: a third of a second spent following a list of structs.
#include <stdlib.h>
#include <time.h>

enum { kNodes = 1 << 19 };

struct node {
  long key;
  long hits;
  struct node* next;
  char name[40];
};

__attribute__((noinline)) struct node* build(void) {
  struct node* nodes = malloc(kNodes * sizeof *nodes);
  for (long i = 0; i < kNodes; i++) {
    nodes[i].key = i;
    nodes[i].next = &nodes[(i * 40501 + 1) % kNodes];
  }
  return nodes;
}

__attribute__((noinline)) long walk(const struct node* node) {
  long sum = 0;
  for (long i = 0; i < kNodes; i++, node = node->next) sum += node->key;
  return sum;
}

int main(void) {
  struct node* volatile nodes = build();
  long sum = 0;
  do sum += walk(nodes);
  while (clock() < CLOCKS_PER_SEC * 3 / 10);
  return sum == 0;
}
