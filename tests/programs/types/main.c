#include <sys/prctl.h>

void run_cases(void);

int main(void) {
  // A huge page would take away the faults that the cases count on.
  prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
  run_cases();
  return 0;
}
