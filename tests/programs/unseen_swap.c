// Stops its recorder, fills the ring of map records, and then puts one library in another's place.
// Each library's `entry` faults 20 times in a function of its own name.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#define KEEP __attribute__((noinline, noclone))

#ifdef WORK

KEEP static void WORK(volatile char* page) {
  for (int count = 0; count < 20; ++count) {
    *page = 1;
    madvise((void*)page, 4096, MADV_DONTNEED);
  }
}

void entry(char* page) { WORK(page); }

#else

static char* page;

static void run(void* library) { ((void (*)(char*))dlsym(library, "entry"))(page); }

int main(void) {
  cpu_set_t one_ring;
  CPU_ZERO(&one_ring);
  CPU_SET(sched_getcpu(), &one_ring);
  sched_setaffinity(0, sizeof one_ring, &one_ring);
  page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  void* library = dlopen("./libfirst.so", RTLD_NOW);
  run(library);

  kill(getppid(), SIGSTOP);
  usleep(100000);
  for (int count = 0; count < 20000; ++count) {
    munmap(mmap(NULL, 4096, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 4096);
  }
  dlclose(library);
  library = dlopen("./libsecond.so", RTLD_NOW);
  run(library);
  kill(getppid(), SIGCONT);

  while (access("recovered", F_OK) != 0) usleep(10000);
  run(library);
  return 0;
}

#endif
