// Waits in known places. Each timed function prints its name and the nanoseconds that it took.
//
//   waiter phases     computes and sleeps in turn
//   waiter private    waits where no other process of its user may look
//   waiter rivals     two threads compute on one CPU
//   waiter storm N    two threads on one CPU pass a byte to and fro, N times
//   waiter idle N     N threads and the first never wake; it prints "ready"
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

// No call may become a jump, or its caller would leave the stack.
#define PLACE __attribute__((noipa, optimize("no-optimize-sibling-calls")))
#define TIMED_BY(clock, function)                   \
  do {                                              \
    const long start = clock();                     \
    function();                                     \
    printf("%s %ld\n", #function, clock() - start); \
  } while (0)
#define TIMED(function) TIMED_BY(wall_time, function)

static long now(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return time.tv_sec * 1000000000L + time.tv_nsec;
}

static long wall_time(void) { return now(CLOCK_MONOTONIC); }

// This is the time on a CPU or waiting for one. Unlike wall time, it stands still while a
// hypervisor has taken the CPU from under the thread, when no sample can be taken either.
static long busy_time(void) {
  long run_delay = 0;
  FILE* statistics = fopen("/proc/thread-self/schedstat", "r");
  if (statistics == NULL || fscanf(statistics, "%*s %ld", &run_delay) != 1) exit(1);
  fclose(statistics);
  return now(CLOCK_THREAD_CPUTIME_ID) + run_delay;
}

PLACE void compute(void) {
  const long end = now(CLOCK_THREAD_CPUTIME_ID) + 150000000;
  while (now(CLOCK_THREAD_CPUTIME_ID) < end) {
    for (volatile int i = 0; i < 1000000; ++i) continue;
  }
}

// Any stop of the thread, as by a debugger, makes this call fail with EINTR.
PLACE void long_wait(void) {
  struct epoll_event event;
  if (epoll_wait(epoll_create1(0), &event, 1, 300) != 0) exit(1);
}

PLACE void short_sleeps(void) {
  for (int i = 0; i < 150; ++i) usleep(2000);
}

PLACE void wait_for_vfork(void) {
  if (vfork() == 0) {
    prctl(PR_SET_NAME, "child");
    usleep(200000);
    _exit(0);
  }
}

static int count;

PLACE void pass_bytes(int from, int to) {
  char byte = 0;
  for (int i = 0; i < count; ++i) {
    if (read(from, &byte, 1) != 1 || write(to, &byte, 1) != 1) exit(1);
  }
}

static const int kThere = 10, kBack = 12;  // each is the reading end of a pipe, and the next writes
PLACE void ping(void) { pass_bytes(kBack, kThere + 1); }
PLACE void pong(void) { pass_bytes(kThere, kBack + 1); }

PLACE void* rival(void* unused) {
  TIMED_BY(busy_time, compute);
  return unused;
}

PLACE void* partner(void* unused) {
  TIMED(pong);
  return unused;
}

PLACE void* wait_for_ever(void* unused) {
  pause();
  return unused;
}

static void make_pipe_at(int number) {
  int ends[2];
  if (pipe(ends) != 0 || dup2(ends[0], number) < 0 || dup2(ends[1], number + 1) < 0) exit(1);
}

static pthread_t start(void* (*function)(void*)) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 1 << 16);
  pthread_t thread;
  if (pthread_create(&thread, &attributes, function, NULL) != 0) exit(1);
  return thread;
}

static void use_one_cpu(void) {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  sched_setaffinity(0, sizeof one, &one);
}

int main(int argc, char** argv) {
  const char* mode = argc > 1 ? argv[1] : "";
  count = argc > 2 ? atoi(argv[2]) : 0;
  if (strcmp(mode, "phases") == 0) {
    TIMED_BY(busy_time, compute);
    TIMED(long_wait);
    TIMED(short_sleeps);
    TIMED(wait_for_vfork);
  } else if (strcmp(mode, "private") == 0) {
    prctl(PR_SET_DUMPABLE, 0);
    TIMED(long_wait);
  } else if (strcmp(mode, "rivals") == 0) {
    use_one_cpu();
    const pthread_t thread = start(rival);
    TIMED_BY(busy_time, compute);
    pthread_join(thread, NULL);
  } else if (strcmp(mode, "storm") == 0) {
    use_one_cpu();
    make_pipe_at(kThere);
    make_pipe_at(kBack);
    const pthread_t thread = start(partner);
    if (write(kBack + 1, "", 1) != 1) return 1;
    TIMED(ping);
    pthread_join(thread, NULL);
  } else if (strcmp(mode, "idle") == 0) {
    for (int i = 0; i < count; ++i) start(wait_for_ever);
    puts("ready");
    fflush(stdout);
    wait_for_ever(NULL);
  } else {
    return 2;
  }
  return 0;
}
