// may_sample user|kernel|cpu|breakpoint
// Asks the kernel whether it allows such an event, and exits 77 with the reason if it does not.
// The tests cannot ask the recorder, since a broken one would then have them all skipped.
#include <errno.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const char* kind = argv[1];
  static long watched;
  struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                 .size = sizeof attr,
                                 .config = PERF_COUNT_SW_CPU_CLOCK,
                                 .sample_period = 1000000,
                                 .disabled = 1,
                                 .exclude_kernel = 1,
                                 .exclude_hv = 1};
  int pid = 0, cpu = -1;
  if (strcmp(kind, "kernel") == 0) {
    attr.exclude_kernel = 0;
  } else if (strcmp(kind, "cpu") == 0) {
    pid = -1, cpu = 0;
  } else if (strcmp(kind, "breakpoint") == 0) {
    attr.type = PERF_TYPE_BREAKPOINT;
    attr.bp_type = HW_BREAKPOINT_W;
    attr.bp_addr = (unsigned long)&watched;
    attr.bp_len = sizeof watched;
  } else if (strcmp(kind, "user") != 0) {
    return 2;
  }
  if (syscall(SYS_perf_event_open, &attr, pid, cpu, -1, 0) >= 0) return 0;
  printf("the kernel refuses %s events: %s\n", kind, strerror(errno));
  return 77;
}
