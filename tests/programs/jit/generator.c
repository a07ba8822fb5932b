// A runtime that does what its arguments say. It has one generated loop, always at one address.
//
//   append NAME, rewrite NAME   list the loop in the perf map, which is added to or started afresh
//   dump NAME, flush            list it in a jitdump, which stays in a buffer until it is flushed
//   run NAME MS                 run it for that much CPU time, in a thread of that name
//   native MS                   run no generated code, in another thread
//   await FILE                  wait until the file exists
//   file                        (first) put the code in a file that is not ELF
//   fork, exec, die             go on in a child or in a new image, or be killed
//   again                       run up to "then" in a child, and the rest in another with its pid
#define _GNU_SOURCE
#include <fcntl.h>
#include <linux/sched.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

// push %rbp; mov %rsp, %rbp; 1: dec %rdi; jnz 1b; pop %rbp; ret
static const char kLoop[] = "\x55\x48\x89\xe5\x48\xff\xcf\x75\xfb\x5d\xc3";
static char* const kCode = (char*)0x200000000;

static uint64_t now(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

static void list_in_map(const char* mode, const char* name) {
  char path[64];
  sprintf(path, "/tmp/perf-%d.map", getpid());
  FILE* map = fopen(path, mode);
  fprintf(map, "%p %zx %s\n", kCode, sizeof kLoop, name);
  fclose(map);
}

static FILE* open_dump(void) {
  char path[64];
  sprintf(path, "jit-%d.dump", getpid());
  FILE* dump = fopen(path, "w+");
  mmap(0, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(dump), 0);
  const uint32_t header[10] = {0x4a695444, 1, 40, 62, 0, getpid()};
  fwrite(header, sizeof header, 1, dump);
  return dump;
}

static void list_in_dump(FILE* dump, const char* name) {
  const uint64_t size = 56 + strlen(name) + 1 + sizeof kLoop;
  const uint64_t load[] = {size << 32,      now(CLOCK_MONOTONIC), getpid(),   (uint64_t)kCode,
                           (uint64_t)kCode, sizeof kLoop,         ftell(dump)};
  fwrite(load, sizeof load, 1, dump);
  fwrite(name, strlen(name) + 1, 1, dump);
  fwrite(kLoop, sizeof kLoop, 1, dump);
}

static uint64_t cpu_time_after(const char* milliseconds) {
  return now(CLOCK_THREAD_CPUTIME_ID) + atoi(milliseconds) * 1000000ULL;
}

__attribute__((noinline)) void enter(const char* milliseconds) {
  for (const uint64_t end = cpu_time_after(milliseconds); now(CLOCK_THREAD_CPUTIME_ID) < end;) {
    ((void (*)(long))kCode)(1000000);
  }
}

void* native(void* milliseconds) {
  for (const uint64_t end = cpu_time_after(milliseconds); now(CLOCK_THREAD_CPUTIME_ID) < end;) {
    for (volatile int i = 0; i < 100000; i++) continue;
  }
  return 0;
}

// This returns in each of the two children, with the word after which it goes on.
static char** live_twice(char** word) {
  pid_t pid = fork();
  if (pid == 0) return word;
  wait(0);
  while (strcmp(*word, "then") != 0) word++;
  struct clone_args same_pid = {
      .exit_signal = SIGCHLD, .set_tid = (uint64_t)&pid, .set_tid_size = 1};
  if (syscall(SYS_clone3, &same_pid, sizeof same_pid) != 0) exit(wait(0) < 0);
  return word;
}

#define IS(text) (strcmp(*word, text) == 0)

int main(int argc, char** argv) {
  char** word = argv + 1;
  const int file = argc > 1 && IS("file") ? open("image", O_CREAT | O_RDWR, 0600) : -1;
  if (file >= 0 && ftruncate(file, 4096) != 0) return 1;
  mmap(kCode, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
       MAP_FIXED | (file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED), file, 0);
  memcpy(kCode, kLoop, sizeof kLoop);
  FILE* pids = fopen("pids", "a");
  fprintf(pids, "%d\n", getpid());
  fclose(pids);

  for (FILE* dump = 0; *word != 0; word++) {
    if (IS("append")) {
      list_in_map("a", *++word);
    } else if (IS("rewrite")) {
      list_in_map("w", *++word);
    } else if (IS("dump")) {
      if (dump == 0) dump = open_dump();
      list_in_dump(dump, *++word);
    } else if (IS("flush")) {
      fflush(dump);
    } else if (IS("run")) {
      prctl(PR_SET_NAME, *++word);
      enter(*++word);
    } else if (IS("native")) {
      pthread_t thread;
      pthread_create(&thread, 0, native, *++word);
      pthread_join(thread, 0);
    } else if (IS("await")) {
      for (++word; access(*word, F_OK) != 0;) usleep(10000);
    } else if (IS("fork") && fork() != 0) {
      return wait(0) < 0;
    } else if (IS("again")) {
      word = live_twice(word);
    } else if (IS("then")) {
      break;
    } else if (IS("exec")) {
      execv(*word = argv[0], word);
    } else if (IS("die")) {
      raise(SIGKILL);
    }
  }
  return 0;
}
