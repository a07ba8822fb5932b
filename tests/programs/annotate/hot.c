// Tests find lines by the words in the comments, and make up samples on them.
#include <stdio.h>
#include <stdlib.h>

struct node {
  long weight;
  struct node* next;
};

long rounds;

static inline long scaled(long value) {
  return value * 2654435761 % 1000003;  // inlined
}

__attribute__((noinline)) long walk(struct node* node, long steps) {
  long sum = 0;
  while (steps-- > 0) {
    sum = scaled(sum + node->weight);  // scales
    node = node->next;                 // follows
  }
  rounds++;  // counts
  return sum;
}

__attribute__((noinline)) long descend(struct node* node, int depth) {
  if (depth == 0) return walk(node, 1000000) + 1;
  long sum = descend(node, depth - 1);  // recurses
  return sum ^ (sum >> depth);
}

int main(int argc, char** argv) {
  struct node ring[2] = {{1, &ring[1]}, {2, &ring[0]}};
  long sum = 0;
  for (int round = argc > 1 ? atoi(argv[1]) : 20; round > 0; round--) {
    sum += walk(ring, 3000000);      // three quarters
    sum += descend(ring, argc + 3);  // one quarter
  }
  puts(sum == 0 ? "none" : "some");
}
