// Takes 6 page faults on order::total.cents, 2 on order::note and 3 on tally::count.
#include "cases.h"

struct money {
  char currency;
  long cents;
};
typedef struct order {
  int id;
  struct money total;
  char note[50];
  unsigned paid : 1, sent : 1;
  struct order* next;
} order_t;
struct tally {
  long count;
};

CASE void set_total(order_t* order) { order->total.cents = 1; }
CASE void set_note(struct order* order) { order->note[2] = 1; }
CASE void set_count(struct tally* tally) { tally->count = 1; }

int main(void) {
  for (int i = 0; i < 6; ++i) set_total(fresh());
  for (int i = 0; i < 2; ++i) set_note(fresh());
  for (int i = 0; i < 3; ++i) set_count(fresh());
  return 0;
}
