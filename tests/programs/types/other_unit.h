#pragma once

#include "cases.h"

struct hidden;
struct shared {
  long size, used;
  char rest[PAGE - 16];
};
extern struct shared shared_table[PAGES];
