#include "burn.h"

void in_library(void) { BURN(); }
