// main;copies and then a thread's copies, which call the C library. A signal handler does too.
#include <pthread.h>
#include <signal.h>
#include <string.h>

#include "burn.h"

char from[1 << 12], to[1 << 12];

FRAME void copies(void) {
  for (const clock_t until = clock() + CLOCKS_PER_SEC / 10; clock() < until;) {
    for (int i = 0; i < 100000; i++) memcpy(to, from, i % 64 == 0 ? sizeof to : 1);
  }
}

FRAME void on_signal(int number) {
  copies();
  to[0] = (char)number;
}

FRAME void* in_thread(void* unused) {
  copies();
  return unused;
}

int main(void) {
  signal(SIGUSR1, on_signal);
  raise(SIGUSR1);
  pthread_t thread;
  pthread_create(&thread, NULL, in_thread, NULL);
  pthread_join(thread, NULL);
  copies();
  return 0;
}
