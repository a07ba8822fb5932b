// Something to record. Usage: subject MODE [NUMBER], where NUMBER is milliseconds of CPU time
// unless the mode says otherwise.
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define KEEP __attribute__((noinline, noclone))
// After a call, this keeps the caller's frame on the stack.
#define NO_TAIL_CALL() __asm__ volatile("" ::: "memory")

enum { kStackSize = 64 << 10, kPageSize = 4096 };

static long number;
volatile long watched;

static long cpu_milliseconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

KEEP void spin(void) {
  for (const long end = cpu_milliseconds() + number; cpu_milliseconds() < end;) {
    for (volatile int turn = 0; turn < 200000; ++turn) {
    }
  }
}

KEEP void* in_thread(void* unused) {
  spin();
  return unused;
}

KEEP void in_handler(int unused) {
  spin();
  NO_TAIL_CALL();
}

KEEP void in_coroutine(void) {
  spin();
  NO_TAIL_CALL();
}

KEEP void descend(int depth) {
  volatile char ballast[2048];
  ballast[0] = 0;
  depth == 1 ? spin() : descend(depth - 1);
  ballast[1] = 0;
}

// A stack on the heap, directly below many copies of a word that is nowhere else.
static char* stack_below_secret(void) {
  static const volatile char kBackwards[] = "!suoicerp-ruobhgien";
  const size_t length = sizeof kBackwards - 1;
  char* block = aligned_alloc(kPageSize, 2 * kStackSize);
  for (size_t at = 0; at < kStackSize; ++at) {
    block[kStackSize + at] = kBackwards[length - 1 - at % length];
  }
  return block;
}

static void thread_on_heap(void) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, stack_below_secret(), kStackSize);
  pthread_t thread;
  pthread_create(&thread, &attributes, in_thread, NULL);
  pthread_join(thread, NULL);
}

KEEP void handler_on_heap(void) {
  sigaltstack(&(stack_t){.ss_sp = stack_below_secret(), .ss_size = kStackSize}, NULL);
  sigaction(SIGTRAP, &(struct sigaction){.sa_handler = in_handler, .sa_flags = SA_ONSTACK}, NULL);
#ifdef __x86_64__
  __asm__ volatile("int3");
#else
  raise(SIGTRAP);  // The trap of arm64 would run again after the handler.
  NO_TAIL_CALL();
#endif
}

static void coroutine_on_heap(void) {
  static ucontext_t caller, coroutine;
  getcontext(&coroutine);
  coroutine.uc_stack = (stack_t){.ss_sp = stack_below_secret(), .ss_size = kStackSize};
  coroutine.uc_link = &caller;
  makecontext(&coroutine, in_coroutine, 0);
  swapcontext(&caller, &coroutine);
}

static void announce(long id) {
  printf("%ld\n", id);
  fflush(stdout);
}

static void wait_for_file(const char* path) {
  while (access(path, F_OK) != 0) usleep(2000);
}

static void* wait_then_spin(void* name) {
  pthread_setname_np(pthread_self(), name);
  if (strcmp(name, "early") == 0) announce(gettid());
  wait_for_file("go");
  return in_thread(NULL);
}

// Prints the id of one thread, and starts another once the file "go" exists.
static void early_and_late_threads(void) {
  pthread_t early, late;
  pthread_create(&early, NULL, wait_then_spin, "early");
  wait_for_file("go");
  pthread_create(&late, NULL, wait_then_spin, "late");
  pthread_join(early, NULL);
  pthread_join(late, NULL);
}

// Faults exactly NUMBER times.
KEEP void touch_pages(void) {
  volatile char* page =
      mmap(NULL, kPageSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (long count = 0; count < number; ++count) {
    *page = 1;
    madvise((void*)page, kPageSize, MADV_DONTNEED);
  }
}

static void* wait_then_touch(void* unused) {
  while (access("go", F_OK) != 0) usleep(50000);
  touch_pages();
  return unused;
}

// Keeps starting threads, each of which faults NUMBER times once the file "go" exists.
static void many_threads(void) {
  static pthread_t threads[300];
  for (int index = 0; index < 300; ++index) {
    pthread_create(&threads[index], NULL, wait_then_touch, NULL);
    if (index == 50) announce(getpid());
    usleep(300);
  }
  for (int index = 0; index < 300; ++index) pthread_join(threads[index], NULL);
}

KEEP void write_watched(void) {
  for (long count = 0; count < number; ++count) watched = count;
}

// Runs generated code, and deletes the map that names it before exiting.
static void run_generated_code(void) {
  static const unsigned char kCountDown[] = {0x48, 0xff, 0xcf, 0x75, 0xfb, 0xc3};
  void* code =
      mmap(NULL, kPageSize, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  memcpy(code, kCountDown, sizeof kCountDown);
  char path[64];
  sprintf(path, "/tmp/perf-%d.map", getpid());
  FILE* map = fopen(path, "w");
  while (cpu_milliseconds() < number) ((void (*)(long))code)(1000000);
  fprintf(map, "%lx %zx count_down\n", (unsigned long)code, sizeof kCountDown);
  fclose(map);
  unlink(path);
}

// Maps the file "private-name" NUMBER times.
static void map_data(void) {
  const int file = open("private-name", O_RDONLY);
  for (long count = 0; count < number; ++count) {
    munmap(mmap(NULL, kPageSize, PROT_READ, MAP_PRIVATE, file, 0), kPageSize);
  }
}

int main(int argc, char** argv) {
  const char* mode = argv[1];
  number = argc > 2 ? atol(argv[2]) : 100;
  if (strcmp(mode, "spin") == 0) spin();
  if (strcmp(mode, "deep") == 0) descend(40);
  if (strcmp(mode, "thread") == 0) thread_on_heap();
  if (strcmp(mode, "handler") == 0) handler_on_heap();
  if (strcmp(mode, "coroutine") == 0) coroutine_on_heap();
  if (strcmp(mode, "threads") == 0) early_and_late_threads();
  if (strcmp(mode, "many") == 0) many_threads();
  if (strcmp(mode, "faults") == 0) touch_pages();
  if (strcmp(mode, "watch") == 0) write_watched();
  if (strcmp(mode, "maps") == 0) map_data();
  if (strcmp(mode, "jit") == 0) run_generated_code();
  return 0;
}
