// Two threads write to one cache line, or seem to.
// usage: sharing members | member | objects | apart
#include <pthread.h>
#include <string.h>

#include "cases.h"

struct queue {
  _Alignas(64) long head;
  long tail;
  _Alignas(64) long far;
};

struct job {
  struct queue* queue;
  int member;
};

static struct queue queues[2];
static pthread_barrier_t turn;

// The threads keep in step, so that they overlap in time on any number of CPUs.
CASE void* work(void* argument) {
  const struct job job = *(struct job*)argument;
  for (int round = 0; round < 20; ++round) {
    pthread_barrier_wait(&turn);
    for (int i = 0; i < 500000; ++i) {
      if (job.member == 0) __atomic_fetch_add(&job.queue->head, 1, __ATOMIC_SEQ_CST);
      if (job.member == 1) __atomic_fetch_add(&job.queue->tail, 1, __ATOMIC_SEQ_CST);
      if (job.member == 2) __atomic_fetch_add(&job.queue->far, 1, __ATOMIC_SEQ_CST);
    }
  }
  return NULL;
}

int main(int argc, char** argv) {
  const char* mode = argv[argc - 1];
  struct job first = {queues, 0};
  struct job second = {queues, 1};
  if (strcmp(mode, "member") == 0) second.member = 0;
  if (strcmp(mode, "objects") == 0) second.queue++;
  if (strcmp(mode, "apart") == 0) second.member = 2;
  pthread_t thread;
  pthread_barrier_init(&turn, NULL, 2);
  pthread_create(&thread, NULL, work, &second);
  work(&first);
  return pthread_join(thread, NULL);
}
