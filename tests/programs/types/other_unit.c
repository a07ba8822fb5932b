// Defines what c_cases.c only declares.
#include "other_unit.h"

struct hidden {
  long open, secret;
} hidden_example;

struct shared shared_table[PAGES] PAGE_ALIGNED;
