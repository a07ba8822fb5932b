// Spins, sleeps and forks a child that spins and runs another program: a little of every record.
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

volatile long total;

__attribute__((noinline)) void leaf(void) {
  for (long i = 0; i < 1000000; i++) total += i;
}

__attribute__((noinline)) void spin(void) {
  while (clock() < CLOCKS_PER_SEC / 20) leaf();
}

int main(void) {
  spin();
  if (fork() == 0) {
    spin();
    execl("/bin/true", "true", (char*)0);
  }
  wait(0);
  usleep(1000);
}
